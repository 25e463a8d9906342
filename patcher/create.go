package patcher

import "slices"

// createParents makes the blocks and objects that are missing on the way to the
// end of p's path. It stops early only at an opaque expression.
func (e *editor) createParents(p *place) (*place, error) {
	for len(p.rest) > 0 {
		next := p.rest[0]
		_, inBlock := p.in.(*body)
		parent := expression("{}")
		switch {
		case p.expr.isOpaque() && !slices.ContainsFunc(p.rest, func(s segment) bool { return s.selects() || s.isIndex() }):
			return p, nil
		case p.exists() && !p.expr.isNull() || next.selects() || !p.exists() && (p.in.isList() || p.segment.filters):
			return nil, p.reached()
		case next.isIndex() && inBlock && !p.exists():
			parent, next.name = emptyBody(nil), "0"
			if first, _ := p.rest[0].position(0); first != 0 {
				return nil, p.reached()
			}
		case next.isIndex():
			return nil, p.reached()
		}
		if err := p.create(e, parent); err != nil {
			return nil, err
		}
		rest := append([]segment{next}, p.rest[1:]...)
		p.rest = nil
		places, err := p.resolve(rest, false)
		if err != nil {
			return nil, err
		}
		if len(places) == 0 {
			return nil, fail("Path not found", "there is nothing to select in %s.", p)
		}
		p = places[0]
	}
	return p, p.reached()
}

// create puts an empty block or object at p, for the path to go on into.
func (p *place) create(e *editor, empty *node) error {
	if err := p.put(e, empty); err != nil || p.exists() {
		return err
	}
	return fail("Path not found", "%s names no block. A dynamic block is found under its label, as in /port/0.", p)
}
