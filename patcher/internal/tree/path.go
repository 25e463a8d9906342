package tree

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// A Path leads from a block to elements inside it. The empty path is the block itself.
type Path []Segment

// A Segment is one step of a path.
type Segment struct {
	Name string // with ~0 and ~1 decoded
	// Filters is set for "field=literal", which in the selector syntax stands for
	// the elements that have it.
	Filters bool

	written        string
	field, literal string
	every          bool // "*" in the selector syntax
	exact          bool // an index is held to RFC 6901: no sign and no leading zero
}

// A Syntax is a way to read paths.
type Syntax uint8

// The syntaxes of paths.
const (
	PointerSyntax  Syntax = iota // RFC 6901 as TAP reads it, with -1 for the last element
	SelectorSyntax               // the same with "*" and "field=literal"
	ExactSyntax                  // RFC 6901 to the letter
)

var (
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
	escaper   = strings.NewReplacer("/", "~1", "~", "~0")
)

// Escape writes a key as it stands in a path.
func Escape(key string) string { return escaper.Replace(key) }

// ParsePath splits a path. The result is nil only with an error.
func ParsePath(source string, syntax Syntax) (Path, error) {
	parts := strings.Split(source, "/")
	if parts[0] != "" {
		return nil, errors.New(`a path starts with "/", as in "/lifecycle/0/prevent_destroy"`)
	}
	if len(parts) > text.MaxNesting {
		return nil, fmt.Errorf("a path has more segments than the limit of %d", text.MaxNesting)
	}
	if syntax == ExactSyntax && strings.Count(source, "~") != strings.Count(source, "~0")+strings.Count(source, "~1") {
		return nil, errors.New(`in a path, "~" is written "~0"`)
	}

	path := make(Path, len(parts)-1)
	for i, part := range parts[1:] {
		s := Segment{Name: unescaper.Replace(part), written: part, exact: syntax == ExactSyntax}
		if syntax == SelectorSyntax {
			s.field, s.literal, s.Filters = strings.Cut(s.Name, "=")
			s.every = part == "*"
		}
		path[i] = s
	}
	return path, nil
}

// String spells the path as it was written.
func (path Path) String() string {
	var spelt strings.Builder
	for _, s := range path {
		spelt.WriteString("/" + s.written)
	}
	return spelt.String()
}

// Selects reports whether the segment can stand for several elements.
func (s Segment) Selects() bool { return s.every || s.Filters }

// Position reads the segment as an index into a list of n elements. "-" is the
// place after the last.
func (s Segment) Position(n int) (int, bool) {
	i, err := strconv.Atoi(s.Name)
	switch {
	case s.Name == "-":
		return n, true
	case err != nil || s.exact && (i < 0 || strconv.Itoa(i) != s.Name):
		return 0, false
	case i == -1:
		return max(n-1, 0), true
	default:
		return i, i >= 0
	}
}

// IsIndex reports whether the segment can name an element of a list.
func (s Segment) IsIndex() bool {
	_, ok := s.Position(0)
	return ok
}
