package render

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/tapguard/tapguard/internal/fact"
)

// A stopError is why Helm or Zarf would stop the deployment.
type stopError struct{ fact.Failure }

func (e *stopError) Error() string { return e.Summary }

// stop returns a [stopError]. Its summary must quote no value. Its cause may, and may be nil.
func stop(cause error, format string, args ...any) error {
	failure := fact.Failure{Summary: fmt.Sprintf(format, args...)}
	failure.Message = failure.Summary
	if cause != nil {
		failure.Message = cause.Error()
	}
	return &stopError{failure}
}

// canTell reports whether a step's outcome is known: it succeeded, or the deployment would stop there.
func canTell(err error) bool {
	_, stops := errors.AsType[*stopError](err)
	return err == nil || stops
}

// lineNumber matches what follows a template's name in an error. Helm's errors have no fields, only text.
var lineNumber = regexp.MustCompile(`^:(\d+)(:\d+)?`)

// templateFailure sums up an error of Helm's engine in words that come from the chart alone.
func templateFailure(c *chart.Chart, err error) error {
	sources := map[string][]byte{}
	collectTemplates(c, sources)

	// The first template that the error names is the one that Helm was rendering.
	message, name, first := err.Error(), "", -1
	for candidate := range sources {
		at := strings.Index(message, candidate+":")
		if at >= 0 && (first < 0 || at < first) {
			name, first = candidate, at
		}
	}
	if first < 0 {
		return stop(err, "a template fails")
	}
	rest := message[first+len(name):]
	place := lineNumber.FindStringSubmatch(rest)
	if place == nil {
		return stop(err, "the template %s fails", name)
	}

	line, column := place[1], place[2]
	if column == "" { // only a template that runs has columns
		return stop(err, "the template %s cannot be parsed at line %s", name, line)
	}
	if reason := reasonIn(rest, sources); reason != "" {
		return stop(err, "the template %s fails at line %s: %s", name, line, reason)
	}
	return stop(err, "the template %s fails at line %s", name, line)
}

var (
	unsetParent     = regexp.MustCompile(`at <([$.\w]+)\.\w+>:\s+nil pointer evaluating`)
	missingTemplate = regexp.MustCompile(`no template ("[^"]*") associated`)
)

// reasonIn words the cause in a template's error, or returns "". It repeats only text that stands in the chart as it is, and so holds no value.
func reasonIn(message string, sources map[string][]byte) string {
	inChart := func(text string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(sources)), func(source []byte) bool { return bytes.Contains(source, []byte(text)) })
	}
	if match := unsetParent.FindStringSubmatch(message); match != nil && inChart(match[1]) {
		return match[1] + " is not set"
	}
	if match := missingTemplate.FindStringSubmatch(message); match != nil && inChart(match[1]) {
		return "the chart defines no template " + match[1]
	}
	// What remains is the chart's own reason, if it has called fail or required.
	if _, reason, _ := strings.Cut(message, ": "); inChart(strconv.Quote(reason)) {
		return reason
	}
	return ""
}

func collectTemplates(c *chart.Chart, sources map[string][]byte) {
	for _, file := range c.Templates {
		sources[path.Join(c.ChartFullPath(), file.Name)] = file.Data
	}
	for _, sub := range c.Dependencies() {
		collectTemplates(sub, sources)
	}
}
