package patcher

import (
	"strconv"
)

// A place is where a path leads in one block, or as far as it gets.
type place struct {
	element           // the zero element if nothing is there
	up      *place    // nil at the block itself
	in      container // what up is to this place
	segment segment   // that led here
	key     string    // under which in holds the element
	rest    []segment // not walked, because the element is missing or a leaf
}

// String spells the path to p with the keys that selectors chose.
func (p *place) String() string {
	switch {
	case p.up == nil:
		return ""
	case p.segment.selects():
		return p.up.String() + "/" + escape.Replace(p.key)
	default:
		return p.up.String() + "/" + p.segment.text
	}
}

// resolve returns every place that path leads to from p, in the order of the
// text. With toKey, the last segment is about to receive an expression.
func (p *place) resolve(path []segment, toKey bool) ([]*place, error) {
	if len(path) == 0 {
		return []*place{p}, nil
	}
	in := p.enter(path[0], toKey && len(path) == 1)
	if in == nil {
		stopped := *p
		stopped.rest = path
		return []*place{&stopped}, nil
	}
	children, err := p.children(in, path[0])
	if err != nil {
		return nil, err
	}
	var places []*place
	for _, child := range children {
		below, err := child.resolve(path[1:], toKey)
		if err != nil {
			return nil, err
		}
		places = append(places, below...)
	}
	return places, nil
}

// enter returns what p is to the segment that follows. JSON does not tell a
// block from an object, so there the segment decides: an index that is not one of
// the object's keys takes it for a block, as does a filter on one of its own keys.
func (p *place) enter(next segment, toKey bool) container {
	owner := p.schemaOwner()
	if owner == nil {
		return p.container()
	}
	if p.expr.is(tupleShape) {
		return tuple{node: p.expr, ofBlocks: true}
	}
	if !toKey && p.expr.is(objectShape) && p.expr.field(next.name) == nil {
		if field := p.expr.field(next.field); next.isIndex() && !next.exact || next.filters && field.is(leafShape) {
			return owner.blockList(p.key)
		}
	}
	return p.container()
}

// schemaOwner returns the body that holds p, if p is JSON that a provider's schema
// could read as blocks, and otherwise nil.
func (p *place) schemaOwner() *body {
	owner, ok := p.in.(*body)
	if !ok || p.expr == nil || !p.expr.json || p.expr.role != "" || p.expr.is(leafShape) || !owner.layers[0].role.hasSchema() {
		return nil
	}
	return owner
}

// asBlocks returns the blocks at p for an operation whose value is a body, or nil.
func (p *place) asBlocks() *blockList {
	if owner := p.schemaOwner(); owner != nil {
		return owner.blockList(p.key)
	}
	return p.blocks
}

func (p *place) child(in container, s segment, key string) *place {
	return &place{element: in.get(key), up: p, in: in, segment: s, key: key}
}

// children takes one step. A filter that keeps nothing yields one missing place.
func (p *place) children(in container, s segment) ([]*place, error) {
	if s.filters && !in.isList() && in.get(s.name).exists() {
		s.filters = false // a key with "=" in it
	}
	switch {
	case s.selects():
		return p.selected(in, s)
	case !in.isList():
		return []*place{p.child(in, s, s.name)}, nil
	}
	i, ok := s.position(in.size())
	if !ok {
		return nil, notAnIndex(p, in, s)
	}
	return []*place{p.child(in, s, strconv.Itoa(i))}, nil
}

func (p *place) selected(in container, s segment) ([]*place, error) {
	if p.expr.hasComputedKey() {
		return nil, undecidable(p, "has a key that only the engine can evaluate")
	}
	var chosen []*place
	for _, key := range in.keys() {
		child := p.child(in, s, key)
		keep := yes
		if s.filters {
			keep = child.hasField(s.field, func(v *node) answer { return spells(v, s.literal) })
		}
		if keep == undecided {
			return nil, undecidable(child, "may or may not have "+s.name+": it is an expression that only the engine can evaluate")
		}
		if keep == yes {
			chosen = append(chosen, child)
		}
	}
	if len(chosen) == 0 && s.filters {
		chosen = []*place{{up: p, in: in, segment: s, key: s.name}}
	}
	return chosen, nil
}

// hasField reports whether el is an object or a body whose field passes a test.
func (el element) hasField(name string, test func(*node) answer) answer {
	in := el.container()
	switch {
	case el.expr.isOpaque() || el.expr.hasComputedKey():
		return undecided
	case in == nil || in.isList() || in.get(name).expr == nil:
		return no
	default:
		return test(in.get(name).expr)
	}
}

// spells reports whether n is a string, number or bool that reads as literal.
func spells(n *node, literal string) answer {
	if n.isOpaque() && n.role == references {
		return answerOf(n.spelling() == literal)
	}
	if n.isOpaque() {
		return undecided
	}
	v, _ := n.scalar()
	text, ok := asText(v)
	return answerOf(ok && text == literal)
}

// put makes v the element at p, whether or not there is one.
func (p *place) put(e *editor, v *node) error {
	var err error
	switch {
	case p.exists():
		err = p.in.set(e, p.key, v)
	case p.in.isList() && index(p.key) > p.in.size():
		return p.missing()
	default:
		err = p.in.insert(e, p.key, v)
	}
	p.element = p.in.get(p.key)
	return err
}
