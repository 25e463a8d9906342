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

// A section is a part of a Markdown report that is shown whole, in brief, or not at all.
type section struct {
	whole, brief string
}

// fit joins a head and sections into at most limit bytes. As many sections as can be are
// kept in brief, and of those the first are kept whole. The end says what was cut.
func fit(head string, sections []section, limit int) string {
	notice := func(shortened, omitted int) string {
		return fmt.Sprintf("\n**This report was cut to fit:** %s shortened, and %d left out. `tf guard check` prints all of it.\n", plural(shortened, "part"), omitted)
	}
	var b strings.Builder
	b.WriteString(head)
	for _, s := range sections {
		b.WriteString(s.whole)
	}
	if b.Len() <= limit {
		return b.String()
	}

	room := limit - len(head) - len(notice(len(sections), len(sections)))
	var kept []string
	for _, s := range sections {
		if len(s.brief) > room {
			break
		}
		kept = append(kept, s.brief)
		room -= len(s.brief)
	}
	shortened := 0
	for i, s := range sections[:len(kept)] {
		more := len(s.whole) - len(s.brief)
		if more > room {
			shortened++
			continue
		}
		kept[i] = s.whole
		room -= more
	}
	return head + strings.Join(kept, "") + notice(shortened, len(sections)-len(kept))
}
