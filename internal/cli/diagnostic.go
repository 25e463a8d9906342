package cli

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
)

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
		if number--; number == 0 && len(line) <= longest {
			return string(bytes.TrimSpace(line))
		}
	}
	return ""
}
