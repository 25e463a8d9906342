package patcher

import (
	"errors"
	"strconv"
	"strings"
)

// A segment is one step of a path.
type segment struct {
	text string // as written
	name string // with ~0 and ~1 decoded
	// In the selector syntax "*" stands for every element, and "field=literal"
	// for those that have it.
	every, filters bool
	field, literal string
	// exact holds a list's index to RFC 6901: no sign and no leading zero.
	exact bool
}

type pathSyntax uint8

const (
	pointerSyntax  pathSyntax = iota // RFC 6901 as TAP reads it, with -1 for the last element
	selectorSyntax                   // the same with "*" and "field=literal"
	unknownSyntax                    // a path_syntax that has no meaning here
	exactSyntax                      // RFC 6901 to the letter
)

var (
	unescape = strings.NewReplacer("~1", "/", "~0", "~")
	escape   = strings.NewReplacer("/", "~1", "~", "~0")
)

// parsePath splits a path. The empty path is the block itself.
func parsePath(text string, syntax pathSyntax) ([]segment, error) {
	parts := strings.Split(text, "/")
	if parts[0] != "" {
		return nil, errors.New(`a path starts with "/", as in "/lifecycle/0/prevent_destroy"`)
	}
	if len(parts) > maxNesting {
		return nil, errors.New("a path has more segments than the limit of " + strconv.Itoa(maxNesting))
	}
	if syntax == exactSyntax && strings.Count(text, "~") != strings.Count(text, "~0")+strings.Count(text, "~1") {
		return nil, errors.New(`in a path, "~" is written "~0"`)
	}
	path := make([]segment, len(parts)-1)
	for i, part := range parts[1:] {
		s := segment{text: part, name: unescape.Replace(part), exact: syntax == exactSyntax}
		if syntax == selectorSyntax {
			s.field, s.literal, s.filters = strings.Cut(s.name, "=")
			s.every = part == "*"
		}
		path[i] = s
	}
	return path, nil
}

func keySegment(key string) segment { return segment{text: escape.Replace(key), name: key} }

func (s segment) selects() bool { return s.every || s.filters }

// position reads the segment as an index into a list of n elements. "-" is the
// place after the last.
func (s segment) position(n int) (int, bool) {
	i, err := strconv.Atoi(s.name)
	switch {
	case s.name == "-":
		return n, true
	case err != nil || s.exact && (i < 0 || strconv.Itoa(i) != s.name):
		return 0, false
	case i == -1:
		return max(n-1, 0), true
	default:
		return i, i >= 0
	}
}

func (s segment) isIndex() bool {
	_, ok := s.position(0)
	return ok
}
