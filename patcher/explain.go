package patcher

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// reached returns why p is not the end of its path, or nil if it is. Nothing need
// be there, unless a filter was to find it.
func (p *place) reached() error {
	switch {
	case !p.exists() && (len(p.rest) > 0 || p.segment.filters):
		return p.missing()
	case len(p.rest) == 0:
		return nil
	case p.expr.isOpaque():
		return fail("Path leads into an expression",
			"%s is an expression that only the engine can evaluate, so nothing can be found at %q inside it. "+
				"Use merge or append, which wrap it, or replace all of it with a value that uses tap.old.", p, p.rest[0].name)
	default:
		return fail("Path not found", "%s is a single value, with no %q inside it.", p, p.rest[0].name)
	}
}

// found is like reached, and also requires an element.
func (p *place) found() error {
	if err := p.reached(); err != nil || p.exists() {
		return err
	}
	return p.missing()
}

func (p *place) missing() error {
	const summary = "Path not found"
	switch {
	case p.segment.filters:
		return fail(summary, "no element of %s has %s.", cmp.Or(p.up.String(), "the block"), p.segment.name)
	case p.in.isList():
		return fail(summary, "there is no %s; the length of %s is %d.", p, p.up, p.in.size())
	default:
		return fail(summary, "there is no %s.%s%s", p, suggestion(p.key, p.in.keys()), selectorHint(p.segment))
	}
}

func notAnIndex(p *place, in container, s segment) error {
	hint := selectorHint(s)
	if _, ok := in.(*blockList); ok && hint == "" {
		hint = fmt.Sprintf(" Nested blocks are counted, as in %s/0/%s.", p, s.text)
	}
	return fail("Path not found", "%s is a list, and %q is not an index.%s", p, s.name, hint)
}

func undecidable(p *place, why string) error {
	return fail("Cannot decide from the text", "%s %s.", p, why)
}

func selectorHint(s segment) string {
	if s.exact || s.name != "*" && !strings.Contains(s.name, "=") {
		return ""
	}
	return ` To select elements, set path_syntax = "selector" in the tap block.`
}

// suggestion names the candidate that name is most likely a slip for, if any.
func suggestion(name string, candidates []string) string {
	const longest = 100 // the comparison is quadratic
	best, nearest := "", min(len(name)/4+2, 4)
	for _, c := range candidates {
		if len(c) > longest || len(name) > longest {
			continue
		}
		if d := levenshtein.Distance(strings.ToLower(name), strings.ToLower(c), nil); d < nearest && d < len(c) {
			best, nearest = c, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}
