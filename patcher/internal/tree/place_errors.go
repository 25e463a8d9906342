package tree

import (
	"cmp"
	"fmt"
	"strings"
)

const notFound = "Path not found"

// Reached returns nil if the whole path could be followed, and otherwise the reason. The last
// element may be missing, unless a filter was meant to find it.
func (p *Place) Reached() error {
	switch {
	case !p.Exists() && (len(p.Rest) > 0 || p.Segment.Filters):
		return p.Missing()
	case len(p.Rest) == 0:
		return nil
	case p.Expr.IsOpaque():
		return Fail("Path leads into an expression",
			"%s is an expression that only the engine can evaluate, so nothing can be found at %q inside it. "+
				"Use merge or append, which wrap it, or replace all of it with a value that uses tap.old.", p, p.Rest[0].Name)
	default:
		return Fail(notFound, "%s is a single value, with no %q inside it.", p, p.Rest[0].Name)
	}
}

// Found is like [Place.Reached], and also requires an element.
func (p *Place) Found() error {
	if !p.Exists() {
		return p.Missing()
	}
	return p.Reached()
}

// Missing returns the failure of a path that leads to nothing at p.
func (p *Place) Missing() error {
	switch {
	case p.Segment.Filters:
		return Fail(notFound, "no element of %s has %s.", cmp.Or(p.Up.String(), "the block"), p.Segment.Name)
	case p.In.IsList():
		return Fail(notFound, "there is no %s; the length of %s is %d.", p, p.Up, p.In.Size())
	default:
		return Fail(notFound, "there is no %s.%s%s", p, Suggestion(p.Key, p.In.Keys()), selectorHint(p.Segment))
	}
}

// Undecidable returns the failure of a question about p that only the engine could answer.
func (p *Place) Undecidable(why string) error {
	return Fail("Cannot decide from the text", "%s %s.", p, why)
}

func (p *Place) notAnIndex(in Container, s Segment) error {
	hint := selectorHint(s)
	if _, ok := in.(*BlockList); ok && hint == "" {
		hint = fmt.Sprintf(" Nested blocks are counted, as in %s/0/%s.", p, s.written)
	}
	return Fail(notFound, "%s is a list, and %q is not an index.%s", p, s.Name, hint)
}

func selectorHint(s Segment) string {
	looksLikeSelector := s.Name == "*" || strings.Contains(s.Name, "=")
	if s.exact || !looksLikeSelector {
		return ""
	}
	return ` To select elements, set path_syntax = "selector" in the tap block.`
}
