package patcher

import "strconv"

func runCopy(e *editor, to *place) error {
	from, err := e.root.locate(e.op.from)
	if err != nil {
		return err
	}
	cargo, err := from.lift()
	if err != nil {
		return err
	}
	return cargo.drop(e, to)
}

// locate resolves a path that must lead to exactly one element.
func (p *place) locate(path []segment) (*place, error) {
	places, err := p.resolve(path, false)
	if err != nil {
		return nil, err
	}
	if len(places) != 1 {
		return nil, fail("Ambiguous path", "from must lead to one element, and it selects %d.", len(places))
	}
	return places[0], places[0].found()
}

// A cargo is a copy of an element: one node, or the bodies of all blocks of a type.
type cargo struct {
	nodes  []*node
	blocks bool
}

func (p *place) lift() (cargo, error) {
	if p.expr != nil {
		return cargo{nodes: []*node{p.expr.detached()}}, nil
	}
	list, keys := p.blocks, []string{p.key}
	if list == nil {
		list, _ = p.in.(*blockList)
	} else {
		keys = list.keys()
	}
	c := cargo{blocks: p.blocks != nil}
	for _, key := range keys {
		if list == nil || list.blocks[index(key)].content != nil || len(list.get(key).body.layers) > 1 {
			return c, fail("Block cannot be copied", "%s is a top-level block, a dynamic one, or one that several files make up.", p)
		}
		b := list.blocks[index(key)]
		n := b.inner().item.value.detached()
		if n.isBody = true; b.label != "" {
			n.labels = []string{b.label}
		}
		c.nodes = append(c.nodes, n)
	}
	return c, nil
}

// detached returns the node's present text as a node of its own.
func (n *node) detached() *node {
	return &node{span: span{text: n.source()}, json: n.json, role: n.role, indent: n.indent, isBody: n.isBody, labels: n.labels}
}

// drop is the "add" of RFC 6902: it inserts into a list, and replaces elsewhere.
func (c cargo) drop(e *editor, p *place) error {
	if err := p.reached(); err != nil {
		return err
	}
	owner, inBlock := p.in.(*body)
	switch {
	case inBlock && (c.blocks || c.nodes[0].isBody):
		owner.remove(e, p.key)
		for _, n := range c.nodes {
			if err := appendBlock(e, p.up.child(owner, p.segment, p.key), n); err != nil {
				return err
			}
		}
		return nil
	case c.blocks:
		return fail("Block cannot be copied", "all blocks of a type can only go under a name in a block, which %s is not.", p)
	case p.in.isList():
		if p.segment.name == "-1" {
			p.key = strconv.Itoa(p.in.size())
		}
		p.element = element{}
	}
	return p.put(e, c.nodes[0])
}
