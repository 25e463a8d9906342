// Package marker fills in Zarf's markers, such as ###ZARF_VAR_DOMAIN###, as Zarf does in a file.
package marker

import (
	"errors"
	"regexp"
	"strings"

	"github.com/tapguard/tapguard/internal/fact"
)

// MaxLine is the length of a line at which Zarf stops reading a file, without a word.
const MaxLine = 1 << 20

// ErrLongLine is worded to follow a file's name.
var ErrLongLine = errors.New("has a line past Zarf's limit of 1 MiB")

var pattern = regexp.MustCompile(`###ZARF_[A-Z0-9_]+###`)

// In reports whether a text has a marker.
func In(text string) bool { return strings.Contains(text, "###ZARF_") && pattern.MatchString(text) }

// Find returns the markers in a text, in order and with repeats.
func Find(text string) []string { return pattern.FindAllString(text, -1) }

// Fill replaces each marker that is set, and leaves the others. A marker inside a value stays as it is.
// As in Zarf, every line of the result ends with "\n", whatever it ended with.
func Fill(text string, markers map[string]fact.Marker) (string, error) {
	var filled strings.Builder
	filled.Grow(len(text) + 1)
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if len(line) >= MaxLine {
			return "", ErrLongLine
		}
		fillLine(&filled, strings.TrimSuffix(line, "\r"), markers)
	}
	return filled.String(), nil
}

func fillLine(filled *strings.Builder, line string, markers map[string]fact.Marker) {
	for In(line) {
		at := pattern.FindStringIndex(line)
		before, value := line[:at[0]], line[at[0]:at[1]]
		if m, set := markers[value]; set {
			value = m.Value
			if m.AutoIndent {
				// Zarf measures from the previous marker on the line, if there is one.
				value = strings.ReplaceAll(value, "\n", "\n"+strings.Repeat(" ", len(before)))
			}
		}
		filled.WriteString(before)
		filled.WriteString(value)
		line = line[at[1]:]
	}
	filled.WriteString(line)
	filled.WriteByte('\n')
}
