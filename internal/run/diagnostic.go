package run

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
)

// More diagnostics than this are counted, not shown: one rule can fail on
// every block of a large configuration.
const maxDiagnostics = 20

// diagnose prints diagnostics, errors first, and fails if there are errors.
func (c *Context) diagnose(diags hcl.Diagnostics) error {
	if len(diags) == 0 {
		return nil
	}
	diags = slices.Clone(diags)
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int { return cmp.Compare(a.Severity, b.Severity) })
	shown := diags[:min(len(diags), maxDiagnostics)]

	sources := c.Config.Sources()
	for _, diag := range shown {
		level := severityError
		if diag.Severity == hcl.DiagWarning {
			level = severityWarning
		}
		c.say(level, describe(diag, sources))
	}
	if len(shown) < len(diags) {
		c.say(severityNone, fmt.Sprintf("and %d more", len(diags)-len(shown)))
	}
	if diags.HasErrors() {
		return Failed
	}
	return nil
}

// describe renders a diagnostic as "FILE:LINE: summary", then the line itself
// and the detail.
func describe(diag *hcl.Diagnostic, sources map[string]*hcl.File) string {
	var b strings.Builder
	at := diag.Subject
	if at != nil {
		fmt.Fprintf(&b, "%s:%d: ", at.Filename, at.Start.Line)
	}
	b.WriteString(diag.Summary)
	if at != nil && sources[at.Filename] != nil {
		if line := sourceLine(sources[at.Filename].Bytes, at.Start.Line); line != "" {
			fmt.Fprintf(&b, "\n  %4d | %s", at.Start.Line, line)
		}
	}
	for line := range strings.Lines(diag.Detail) {
		b.WriteString("\n  " + strings.TrimRight(line, "\n"))
	}
	// Names and text come from files, and must not drive the terminal.
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, b.String())
}

// sourceLine returns a line of text, or "" if it is too long to be of help.
func sourceLine(text []byte, number int) string {
	const longest = 200
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		number--
		if number == 0 && len(line) <= longest {
			return string(bytes.TrimSpace(line))
		}
	}
	return ""
}
