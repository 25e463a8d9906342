package tree

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// A Failure is why an operation cannot apply to a block. It never quotes a value,
// which could be a secret or come from the environment.
type Failure struct { //nolint:errname // it is reported as a warning too
	Kind            FailureKind
	Summary, Detail string
}

// A FailureKind tells apart the failures that are not handled like the rest.
type FailureKind int

// The kinds of failure.
const (
	Ordinary     FailureKind = iota
	PastLimit                // continue_on_error does not skip it
	NoSchema                 // continue_on_error does not skip it, and it is the same for every block
	EmptyDynamic             // a warning that an edit went into a dynamic block which may yield no block
)

func (f *Failure) Error() string { return f.Detail }

// Fail makes an ordinary Failure whose detail continues a sentence about the block.
func Fail(summary, format string, args ...any) error { return Ordinary.Fail(summary, format, args...) }

// Fail makes a Failure of this kind.
func (k FailureKind) Fail(summary, format string, args ...any) *Failure {
	return &Failure{k, summary, fmt.Sprintf(format, args...)}
}

// TooLarge makes the Failure of a result that is past a limit.
func TooLarge(format string, args ...any) error {
	return PastLimit.Fail("Patched block too large", format, args...)
}

// The failures of a value that is of the wrong kind for its place.
var (
	ErrNeedsExpression = Fail("Expression required", "the path leads to an expression, so write value = … and not value { … }.")
	ErrNeedsBody       = Fail("Block body required", "the path leads to a block, so write value { … } and not value = ….")
)

// Suggestion returns a sentence such as ` Did you mean "source"?` if name looks like a
// misspelling of a candidate, and otherwise "".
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
