package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/tapguard/tapguard/patcher"
)

// WriteExplanations prints a line for each rule, and below it one for each block
// that the rule looked at.
func WriteExplanations(w io.Writer, explanations []patcher.Explanation) error {
	out := bufio.NewWriter(w) // which keeps the first error for Flush
	for i, e := range explanations {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "%s:%d: %s\n", quoteIfOdd(e.Rule.Filename), e.Rule.Start.Line, Printable(e.Header))
		if len(e.Outcomes) == 0 {
			fmt.Fprintln(out, "  matches nothing")
		}
		for _, o := range e.Outcomes {
			if o.Address == "" { // It stands for many blocks.
				fmt.Fprintf(out, "  %-9s  %s\n", o.Effect, o.Reason)
				continue
			}
			fmt.Fprintf(out, "  %-9s  %s (%s:%d)", o.Effect, Printable(o.Address), quoteIfOdd(o.File), o.Line)
			if o.Reason != "" {
				fmt.Fprintf(out, ": %s", o.Reason)
			}
			fmt.Fprintln(out)
		}
	}
	return out.Flush()
}
