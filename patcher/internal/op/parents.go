package op

import (
	"slices"

	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// createParents makes the blocks and objects that are missing on the way to the
// end of p's path. It stops early only at an opaque expression.
func (r *run) createParents(p *tree.Place) (*tree.Place, error) {
	for len(p.Rest) > 0 {
		if p.Expr.IsOpaque() && !slices.ContainsFunc(p.Rest, needsText) {
			return p, nil
		}
		parent := parentFor(p)
		if parent == nil {
			return nil, p.Reached()
		}
		if err := r.create(p, parent); err != nil {
			return nil, err
		}

		rest := slices.Clone(p.Rest)
		if parent.IsBody {
			rest[0].Name = "0" // "-" and "-1" also mean the block that was just made
		}
		p.Rest = nil
		places, err := p.Resolve(rest)
		if err != nil {
			return nil, err
		}
		if len(places) == 0 {
			return nil, tree.Fail("Path not found", "there is nothing to select in %s.", p)
		}
		p = places[0]
	}
	return p, p.Reached()
}

// needsText reports whether a segment can only be followed through what is written out.
func needsText(s tree.Segment) bool { return s.Selects() || s.IsIndex() }

// parentFor returns the empty object or body that the rest of p's path can go into.
// It is nil if p holds something else, or the path does not say what to make.
func parentFor(p *tree.Place) *tree.Node {
	next := p.Rest[0]
	position, isIndex := next.Position(0)
	switch {
	case p.Exists() && !p.Expr.IsNull(), next.Selects():
		return nil
	case !p.Exists() && (p.In.IsList() || p.Segment.Filters):
		return nil
	case !isIndex:
		return tree.Expression("{}")
	case position == 0 && p.InBody() && !p.Exists():
		return tree.NewBody("{}", nil)
	default:
		return nil
	}
}

// create puts an empty block or object at p, for the path to go on into.
func (r *run) create(p *tree.Place, empty *tree.Node) error {
	if err := p.Put(r.editor, empty); err != nil {
		return err
	}
	if !p.Exists() {
		return tree.Fail("Path not found", "%s names no block. A dynamic block is found under its label, as in /port/0.", p)
	}
	return nil
}
