package kube

import (
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/zarf"
)

// answerTo sorts the outcome of a write.
func answerTo(response zarf.Response, err error) fact.Answer {
	if err != nil {
		return fact.Answer{Message: err.Error()}
	}
	if response.Status == http.StatusOK || response.Status == http.StatusCreated {
		result, err := manifest.FromJSON(response.Body)
		if err != nil || result.Key().Name == "" {
			return fact.Answer{Message: errUnexpected.Error()}
		}
		return fact.Answer{Kind: fact.Accepted, Result: result}
	}

	status, isStatus := statusOf(response)
	if !isStatus && response.Status == http.StatusForbidden {
		return fact.Answer{Kind: fact.NotAuthorized, Message: response.Problem()} // by a proxy that lets only reads through
	}
	if !isStatus {
		return fact.Answer{Message: response.Problem()}
	}

	switch kind := kindOf(response.Status, status); kind {
	case fact.Unanswered:
		return fact.Answer{Message: response.Problem()}
	case fact.Conflict:
		return conflict(status.Details.Causes)
	case fact.Malformed:
		message := withFirstErrorOnTop(withoutQuotedPatch(status.Message))
		return fact.Answer{Kind: kind, Message: message, Fields: malformedFields(message)}
	default:
		return fact.Answer{Kind: kind, Message: status.Message, Fields: fieldsOf(status.Details.Causes)}
	}
}

func kindOf(code int, status metav1.Status) fact.AnswerKind {
	if kind, known := kindByWording(code, status.Message); known {
		return kind
	}
	hasCause := func(is func(metav1.StatusCause) bool) bool { return slices.ContainsFunc(status.Details.Causes, is) }
	switch code {
	case http.StatusBadRequest:
		return fact.Malformed
	case http.StatusForbidden, http.StatusMethodNotAllowed: // the second is for a kind whose CRD is being deleted
		return fact.Denied
	case http.StatusNotFound:
		if status.Details.Group == "" && status.Details.Kind == "namespaces" {
			return fact.NoNamespace
		}
	case http.StatusConflict:
		if hasCause(func(c metav1.StatusCause) bool { return c.Type == metav1.CauseTypeFieldManagerConflict }) {
			return fact.Conflict
		}
	case http.StatusRequestEntityTooLarge:
		return fact.Invalid
	case http.StatusUnprocessableEntity:
		// The server blames the field "patch" if it cannot decode the patched object.
		if hasCause(func(c metav1.StatusCause) bool { return c.Field == "patch" || c.Type == metav1.CauseTypeTypeInvalid }) {
			return fact.Malformed
		}
		// Validation gives each cause a type, and an admission policy does not.
		if hasCause(func(c metav1.StatusCause) bool { return c.Type == "" }) {
			return fact.Denied
		}
		return fact.Invalid
	}
	return fact.Unanswered
}

// conflict makes the answer for fields that other managers own. Each cause is one field.
func conflict(causes []metav1.StatusCause) fact.Answer {
	var clauses, managers []string
	for _, cause := range causes {
		clauses = append(clauses, cause.Message+": "+cause.Field)
		managers = append(managers, managerIn(cause.Message))
	}
	return fact.Answer{
		Kind:     fact.Conflict,
		Message:  strings.Join(distinct(clauses), "; "),
		Fields:   fieldsOf(causes),
		Managers: distinct(managers),
	}
}

func fieldsOf(causes []metav1.StatusCause) []string {
	var fields []string
	for _, cause := range causes {
		// A rule on a whole custom resource gives "<nil>".
		if cause.Field != "" && cause.Field != "<nil>" {
			fields = append(fields, strings.TrimPrefix(cause.Field, "."))
		}
	}
	return distinct(fields)
}

// distinct sorts too, because the server's order changes from one request to the next.
func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}
