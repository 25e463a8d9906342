package render

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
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
	// A chart's own reason, given to fail or required, is safe to show if it stands in the chart as it is.
	_, reason, _ := strings.Cut(rest, ": ")
	for _, source := range sources {
		if reason != "" && bytes.Contains(source, []byte(strconv.Quote(reason))) {
			return stop(err, "the template %s fails at line %s: %s", name, line, reason)
		}
	}
	return stop(err, "the template %s fails at line %s", name, line)
}

func collectTemplates(c *chart.Chart, sources map[string][]byte) {
	for _, file := range c.Templates {
		sources[path.Join(c.ChartFullPath(), file.Name)] = file.Data
	}
	for _, sub := range c.Dependencies() {
		collectTemplates(sub, sources)
	}
}
