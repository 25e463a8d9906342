package report

import (
	"fmt"
	"strings"
)

// GitHub rejects a comment of more than 65,536 characters, and drops a step's summary of more than 1 MiB.
const (
	maxComment = 64_000 // in bytes, which leaves a bot some room for lines of its own
	maxSummary = 1 << 20
)

// A part of a Markdown report is shown whole, in brief, or not at all.
type part struct {
	whole, brief string
	last         bool // it gets only the room that all the others leave
}

// fit joins a head and parts into at most limit bytes. As many parts as can be are
// kept in brief, and of those the first are kept whole. The end says what was cut.
func fit(head string, parts []part, limit int) string {
	notice := func(shortened, omitted int) string {
		return fmt.Sprintf("\n**This report was cut to fit:** %s shortened, and %d left out. `tf guard check` prints all of it.\n", plural(shortened, "part"), omitted)
	}
	var b strings.Builder
	b.WriteString(head)
	for _, s := range parts {
		b.WriteString(s.whole)
	}
	if b.Len() <= limit {
		return b.String()
	}

	room := limit - len(head) - len(notice(len(parts), len(parts)))
	var kept []string
	for _, s := range parts {
		if len(s.brief) > room {
			break
		}
		kept = append(kept, s.brief)
		room -= len(s.brief)
	}
	shortened := 0
	for _, last := range []bool{false, true} {
		for i, s := range parts[:len(kept)] {
			switch more := len(s.whole) - len(s.brief); {
			case s.last != last:
			case more > room:
				shortened++
			default:
				kept[i] = s.whole
				room -= more
			}
		}
	}
	return head + strings.Join(kept, "") + notice(shortened, len(parts)-len(kept))
}
