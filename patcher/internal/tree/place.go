package tree

import "strconv"

// A Place is where a path leads in one block, or as far as it gets.
type Place struct {
	Element           // the zero Element if nothing is there
	Up      *Place    // nil at the block itself
	In      Container // what Up is to this place
	Segment Segment   // that led here
	Key     string    // under which In holds the element
	Rest    Path      // not walked, because the element is missing or a leaf
}

// Root returns the place of a top-level block.
func Root(body *Body) *Place { return &Place{Element: Element{Body: body}} }

// String spells the path to p with the keys that selectors chose.
func (p *Place) String() string {
	switch {
	case p.Up == nil:
		return ""
	case p.Segment.Selects():
		return p.Up.String() + "/" + Escape(p.Key)
	default:
		return p.Up.String() + "/" + p.Segment.written
	}
}

// Resolve returns every place that path leads to from p, in the order of the text.
func (p *Place) Resolve(path Path) ([]*Place, error) { return p.resolve(path, false) }

// ResolveForExpression is [Place.Resolve] for an operation that puts an expression
// at the end of path. In JSON a last segment such as "0" is then a new key of an
// object, and does not take that object for a block.
func (p *Place) ResolveForExpression(path Path) ([]*Place, error) { return p.resolve(path, true) }

func (p *Place) resolve(path Path, endsInKey bool) ([]*Place, error) {
	if len(path) == 0 {
		return []*Place{p}, nil
	}
	in := p.enter(path[0], endsInKey && len(path) == 1)
	if in == nil {
		stopped := *p
		stopped.Rest = path
		return []*Place{&stopped}, nil
	}
	children, err := p.step(in, path[0])
	if err != nil {
		return nil, err
	}
	var places []*Place
	for _, child := range children {
		below, err := child.resolve(path[1:], endsInKey)
		if err != nil {
			return nil, err
		}
		places = append(places, below...)
	}
	return places, nil
}

// enter returns the container in which the next segment is looked up. JSON does not tell a
// block from an object, so there the segment decides. The object counts as a block if the
// segment is an index that is not one of its keys, or a filter on one of its keys.
func (p *Place) enter(next Segment, isKey bool) Container {
	owner := p.schemaOwner()
	if owner == nil {
		return p.Container()
	}
	if p.Expr.IsTuple() {
		return tuple{Node: p.Expr, ofBlocks: true}
	}
	if isKey || p.Expr.Field(next.Name) != nil {
		return p.Container()
	}
	if next.IsIndex() && !next.exact || next.Filters && p.Expr.Field(next.field).IsLeaf() {
		return owner.blockList(p.Key)
	}
	return p.Container()
}

// schemaOwner returns the body that holds p, if p is JSON that a provider's schema
// could read as blocks, and otherwise nil.
func (p *Place) schemaOwner() *Body {
	owner, inBody := p.In.(*Body)
	if !inBody || p.Expr == nil || !p.Expr.json || p.Key == ForEachKey {
		return nil
	}
	if p.Expr.role != "" || p.Expr.IsLeaf() || !owner.Layers[0].role.hasSchema() {
		return nil
	}
	return owner
}

// AsBlocks returns the blocks at p for an operation whose value is a body, or nil.
func (p *Place) AsBlocks() *BlockList {
	if owner := p.schemaOwner(); owner != nil {
		return owner.blockList(p.Key)
	}
	return p.Blocks
}

// InBody reports whether p is directly inside a block.
func (p *Place) InBody() bool {
	_, ok := p.In.(*Body)
	return ok
}

// Child returns the place under key in the container that p is.
func (p *Place) Child(in Container, key string) *Place {
	return p.child(in, Segment{Name: key, written: Escape(key)}, key)
}

func (p *Place) child(in Container, s Segment, key string) *Place {
	return &Place{Element: in.Get(key), Up: p, In: in, Segment: s, Key: key}
}

// step returns the places that one segment leads to.
func (p *Place) step(in Container, s Segment) ([]*Place, error) {
	if s.Filters && !in.IsList() && in.Get(s.Name).Exists() {
		s.Filters = false // a key with "=" in it
	}
	switch {
	case s.Selects():
		return p.selected(in, s)
	case !in.IsList():
		return []*Place{p.child(in, s, s.Name)}, nil
	}
	i, ok := s.Position(in.Size())
	if !ok {
		return nil, p.notAnIndex(in, s)
	}
	return []*Place{p.child(in, s, strconv.Itoa(i))}, nil
}

// selected applies a selector. A filter that keeps nothing yields one missing place.
func (p *Place) selected(in Container, s Segment) ([]*Place, error) {
	if p.Expr.HasComputedKey() {
		return nil, p.Undecidable("has a key that only the engine can evaluate")
	}
	isLiteral := func(field *Node) Answer {
		return field.Reads(func(spelt string) bool { return spelt == s.literal })
	}
	var chosen []*Place
	for _, key := range in.Keys() {
		child := p.child(in, s, key)
		keep := Yes
		if s.Filters {
			keep = child.HasField(s.field, isLiteral)
		}
		if keep == Undecided {
			return nil, child.Undecidable("may or may not have " + s.Name + ": it is an expression that only the engine can evaluate")
		}
		if keep == Yes {
			chosen = append(chosen, child)
		}
	}
	if len(chosen) == 0 && s.Filters {
		chosen = []*Place{{Up: p, In: in, Segment: s, Key: s.Name}}
	}
	return chosen, nil
}

// Put makes v the element at p, whether or not there is one.
func (p *Place) Put(e *Editor, v *Node) error {
	if !p.Exists() {
		return p.Insert(e, v)
	}
	err := p.In.Set(e, p.Key, v)
	p.Refresh()
	return err
}

// Insert adds v at p, which is a new key or any position of a list.
func (p *Place) Insert(e *Editor, v *Node) error {
	if p.In.IsList() && indexOf(p.Key) > p.In.Size() {
		return p.Missing()
	}
	err := p.In.Insert(e, p.Key, v)
	p.Refresh()
	return err
}

// Refresh looks again at what is at p, after an edit.
func (p *Place) Refresh() {
	if p.In != nil {
		p.Element = p.In.Get(p.Key)
	}
}
