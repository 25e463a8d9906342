package op

import "github.com/tapguard/tapguard/patcher/internal/tree"

func (r *run) set(p *tree.Place) error {
	v, err := r.valueAtEnd(p)
	if err != nil {
		return err
	}
	if blocks := p.AsBlocks(); v.IsBody && blocks != nil && blocks.Size() > 0 {
		return r.setEachBlock(p, blocks, v)
	}
	if p.In.IsList() && !p.Exists() {
		// As in TAP, an index past the end appends an element, but never a block.
		if v.IsBody && p.Segment.Name != "-" {
			return p.Missing()
		}
		return tree.Append(r.editor, p.In, v)
	}
	r.warnIfDynamic(p)
	return p.Put(r.editor, v)
}

func (r *run) setEachBlock(p *tree.Place, blocks *tree.BlockList, body *tree.Node) error {
	for _, key := range blocks.Keys() {
		r.warnIfDynamic(p.Child(blocks, key))
		if err := blocks.Set(r.editor, key, body); err != nil {
			return err
		}
	}
	return nil
}

// replace is set for an element that must exist.
func (r *run) replace(p *tree.Place) error {
	if err := p.Found(); err != nil {
		return err
	}
	return r.set(p)
}
