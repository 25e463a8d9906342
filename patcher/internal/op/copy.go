package op

import (
	"slices"

	"github.com/tapguard/tapguard/patcher/internal/tree"
)

func (r *run) copy(to *tree.Place) error { return r.copyWithin(r.block.Root, r.From, to) }

func (r *run) copyWithin(root *tree.Place, from tree.Path, to *tree.Place) error {
	source, err := r.locate(root, from)
	if err != nil {
		return err
	}
	c, err := copyOf(source)
	if err != nil {
		return err
	}
	return r.place(c, to)
}

// locate resolves a path that must lead to exactly one element.
func (r *run) locate(root *tree.Place, path tree.Path) (*tree.Place, error) {
	places, err := root.Resolve(path)
	if err != nil {
		return nil, err
	}
	if len(places) != 1 {
		return nil, tree.Fail("Ambiguous path", "from must lead to one element, and it selects %d.", len(places))
	}
	p := places[0]
	r.pinWayTo(p)
	p.PinKey(r.editor)
	return p, p.Found()
}

// A clipping is a copy of an element: one node, or the bodies of all blocks of a type.
type clipping struct {
	nodes     []*tree.Node
	allBlocks bool
}

func copyOf(p *tree.Place) (clipping, error) {
	if p.Expr != nil {
		return clipping{nodes: []*tree.Node{p.Expr.Detached()}}, nil
	}
	c := clipping{allBlocks: p.Blocks != nil}
	if list, ok := p.In.(*tree.BlockList); ok {
		c.nodes = append(c.nodes, list.Copy(p.Key))
	} else if c.allBlocks {
		for _, key := range p.Blocks.Keys() {
			c.nodes = append(c.nodes, p.Blocks.Copy(key))
		}
	}
	if len(c.nodes) == 0 || slices.Contains(c.nodes, nil) {
		return c, tree.Fail("Block cannot be copied", "%s is a top-level block, a dynamic one, or one that several files make up.", p)
	}
	return c, nil
}

// place is the "add" of RFC 6902: it inserts into a list, and replaces elsewhere.
func (r *run) place(c clipping, p *tree.Place) error {
	if err := p.Reached(); err != nil {
		return err
	}
	switch {
	case p.InBody() && (c.allBlocks || c.nodes[0].IsBody):
		return r.replaceBlocks(p, c.nodes)
	case c.allBlocks:
		return tree.Fail("Block cannot be copied", "all blocks of a type can only go under a name in a block, which %s is not.", p)
	case !p.In.IsList():
		return p.Put(r.editor, c.nodes[0])
	case p.Segment.Name == "-1":
		return tree.Append(r.editor, p.In, c.nodes[0])
	default:
		return p.Insert(r.editor, c.nodes[0])
	}
}

func (r *run) replaceBlocks(p *tree.Place, bodies []*tree.Node) error {
	p.In.Remove(r.editor, p.Key)
	for _, body := range bodies {
		p.Refresh()
		if err := r.appendBlock(p, body); err != nil {
			return err
		}
	}
	return nil
}
