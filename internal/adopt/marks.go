package adopt

import (
	"regexp"
	"strconv"
	"strings"
)

// A mark is a reference that travels through UDS CLI's substitutions and Helm's parser in place of a
// value. In a text it is its number between two characters that Unicode sets aside for a program's own use.
// Just one of its fields applies.
type mark struct {
	input   *input // a secret or a shared setting, which has no name yet
	export  string // the HCL for another package's export
	missing error  // why an export cannot be had
}

type marks []mark

const markStart, markEnd = "\uFDD0", "\uFDD1"

var markPattern = regexp.MustCompile(markStart + `\d+` + markEnd)

func hasMark(text string) bool { return markPattern.MatchString(text) }

// add returns the text that stands for the mark.
func (m *marks) add(added mark) string {
	*m = append(*m, added)
	return markStart + strconv.Itoa(len(*m)-1) + markEnd
}

// A part of a text is a literal or a mark.
type part struct {
	text string
	*mark
}

func (m marks) split(text string) []part {
	var parts []part
	done := 0
	for _, at := range markPattern.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		i, err := strconv.Atoi(strings.Trim(found, markStart+markEnd))
		if err != nil || i >= len(m) {
			continue
		}
		if done < at[0] {
			parts = append(parts, part{text: text[done:at[0]]})
		}
		parts = append(parts, part{found, &m[i]})
		done = at[1]
	}
	if done < len(text) {
		parts = append(parts, part{text: text[done:]})
	}
	return parts
}

func (p part) isSecret() bool { return p.mark != nil && p.input != nil && p.input.secret }
