package tree

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// A Failure is why an operation cannot apply to a block. It never quotes a value,
// which could be a secret or come from the environment.
type Failure struct{ Summary, Detail string } //nolint:errname // it is reported as a warning too

func (f *Failure) Error() string { return f.Detail }

// Fail makes a Failure whose detail continues a sentence about the block.
func Fail(summary, format string, args ...any) error {
	return &Failure{summary, fmt.Sprintf(format, args...)}
}

// TooLarge is the summary of each failure that comes from a limit.
const TooLarge = "Patched block too large"

// The failures of a value that is of the wrong kind for its place.
var (
	ErrNeedsExpression = Fail("Expression required", "the path leads to an expression, so write value = … and not value { … }.")
	ErrNeedsBody       = Fail("Block body required", "the path leads to a block, so write value { … } and not value = ….")
)

// Suggestion returns a sentence that names the candidate which name is most likely
// a slip for, or "" if there is none.
func Suggestion(name string, candidates []string) string {
	const longest = 100 // the comparison is quadratic
	best, nearest := "", min(len(name)/4+2, 4)
	for _, c := range candidates {
		if len(c) > longest || len(name) > longest {
			continue
		}
		distance := levenshtein.Distance(strings.ToLower(name), strings.ToLower(c), nil)
		if distance < nearest && distance < len(c) {
			best, nearest = c, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}
