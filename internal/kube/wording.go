package kube

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/internal/fact"
)

// This file holds all that depends on the API server's English. Each pattern stands
// for something that the server tells in no status code, reason or cause.

var (
	// A webhook chooses the status of its own denial, so that can look like any other answer.
	webhookDenied = regexp.MustCompile(`^admission webhook "[^"]*" denied the request`)

	// A webhook that is down gives status 500, as an outage does. One that has side effects gives 400, as a malformed object does.
	webhookDown = regexp.MustCompile(`failed calling webhook "|conversion webhook for .* failed|^admission webhook "[^"]*" does not support dry run`)

	// A server-side apply gives status 500 for an unknown field, a wrong type, or a value such as a quantity that does not parse.
	undecodable = regexp.MustCompile(`failed to (create typed (patch|live) object|convert new object)`)

	// Authorization and admission both give status 403. The second form is for a role that grants more than its writer has.
	// The third is for an apply that would create the object, by someone who may only patch.
	unauthorized = regexp.MustCompile(`is forbidden: (User ".*" cannot \w+ resource|user ".*" .*is attempting to grant RBAC permissions|$)`)

	// A fault of etcd is a status 500 that can pass.
	storageFailed = regexp.MustCompile(`^(etcdserver: |rpc error: )`)
)

func kindByWording(code int, message string) (kind fact.AnswerKind, known bool) {
	switch {
	case webhookDenied.MatchString(message):
		return fact.Denied, true
	case (code == http.StatusInternalServerError || code == http.StatusBadRequest) && webhookDown.MatchString(message):
		return fact.WebhookDown, true
	case code == http.StatusInternalServerError && undecodable.MatchString(message):
		return fact.Malformed, true
	case code == http.StatusForbidden && unauthorized.MatchString(message):
		return fact.NotAuthorized, true
	}
	return fact.Unanswered, false
}

var conflictWith = regexp.MustCompile(`^conflict with ("(?:[^"\\]|\\.)*")`)

// managerIn returns the manager that the cause of a conflict names.
func managerIn(cause string) string {
	match := conflictWith.FindStringSubmatch(cause)
	if match == nil {
		return ""
	}
	manager, _ := strconv.Unquote(match[1])
	return manager
}

// malformedField has a group for each way in which a field is named: by an apply, by Go's JSON decoder, and by a CRD's schema.
var malformedField = regexp.MustCompile(`\s\.(\S+): (?:field not declared in schema|expected |duplicate entries)|Go struct field \w*\.(\S+) of type|(\S+) in body must be of type`)

func malformedFields(message string) []string {
	var fields []string
	for _, match := range malformedField.FindAllStringSubmatch(message, -1) {
		fields = append(fields, match[1]+match[2]+match[3])
	}
	return distinct(fields)
}

var quotedPatch = regexp.MustCompile(`^.*? is invalid: patch: Invalid value: "(?:[^"\\]|\\.)*": `)

// withoutQuotedPatch drops the start of a refusal of a patch, which quotes the whole patched object.
func withoutQuotedPatch(message string) string { return quotedPatch.ReplaceAllString(message, "") }

// withFirstErrorOnTop moves the first of several errors up from the line below "errors:", since only a message's first line is shown.
func withFirstErrorOnTop(message string) string {
	return strings.Replace(message, "errors:\n  ", "", 1)
}
