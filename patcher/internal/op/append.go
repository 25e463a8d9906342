package op

import (
	"slices"

	"github.com/tapguard/tapguard/patcher/internal/tree"
)

func (r *run) append(p *tree.Place) error {
	p, err := r.createParents(p)
	if err != nil {
		return err
	}
	v, err := r.valueAt(p)
	if err != nil {
		return err
	}
	if r.Key != "" && v.Field(r.Key) == nil && !v.IsOpaque() {
		return tree.Fail("Missing key", "the value has no %q to be known by.", r.Key)
	}
	p.PinKey(r.editor)

	switch {
	case v.IsBody && len(p.Rest) == 0:
		return r.appendKeyedBlock(p, v)
	case v.IsBody:
		return tree.ErrNeedsExpression
	case p.Blocks != nil || p.Body != nil:
		return tree.ErrNeedsBody
	default:
		return r.appendElement(p, v)
	}
}

func (r *run) appendElement(p *tree.Place, v *tree.Node) error {
	switch {
	case !p.Exists() || p.Expr.IsNull():
		return p.Put(r.editor, tree.Expression("["+v.Argument("")+"]"))
	case p.Expr.HoldsReferences():
		return r.appendReference(p, v)
	case p.Expr.IsOpaque():
		return r.wrapAppend(p, v)
	case !p.Expr.IsTuple():
		return tree.Fail("List required", "%s is not a list.", p)
	}
	list := p.Container()
	same, decided := r.withSameKey(list, v)
	if !decided {
		return r.wrapAppend(p, v)
	}
	return r.replaceOrAppend(list, same, v)
}

// withSameKey returns the indexes of the elements that have v's key, if the text tells.
func (r *run) withSameKey(list tree.Container, v *tree.Node) (same []string, decided bool) {
	if r.Key == "" {
		return nil, true
	}
	id := v.Field(r.Key)
	equalsID := func(field *tree.Node) tree.Answer {
		if id == nil {
			return tree.Undecided // v is opaque
		}
		return tree.Equal(tree.Element{Expr: field}, tree.Element{Expr: id})
	}
	for _, key := range list.Keys() {
		switch list.Get(key).HasField(r.Key, equalsID) {
		case tree.Undecided:
			return nil, false
		case tree.Yes:
			same = append(same, key)
		case tree.No:
		}
	}
	return same, true
}

func (r *run) replaceOrAppend(list tree.Container, keys []string, v *tree.Node) error {
	if len(keys) == 0 {
		return tree.Append(r.editor, list, v)
	}
	for _, key := range keys {
		if err := list.Set(r.editor, key, v); err != nil {
			return err
		}
	}
	return nil
}

// appendReference adds to a list such as depends_on, unless it is covered already.
func (r *run) appendReference(p *tree.Place, v *tree.Node) error {
	isSame := func(it *tree.Item) bool { return it.Value.Spelling() == v.Spelling() }
	switch {
	case p.Expr.Spelling() == "all":
		return nil
	case !p.Expr.IsTuple():
		return tree.Fail("List required", "%s is not a list that is written out.", p)
	case slices.ContainsFunc(p.Expr.Items(), isSame):
		return nil
	default:
		return tree.Append(r.editor, p.Container(), v)
	}
}

func (r *run) appendKeyedBlock(p *tree.Place, body *tree.Node) error {
	blocks := p.AsBlocks()
	if blocks == nil || r.Key == "" {
		return r.appendBlock(p, body)
	}
	same, decided := r.withSameKey(blocks, body)
	if !decided {
		return p.Undecidable("has a block whose " + r.Key + " only the engine can compare")
	}
	for _, key := range same {
		r.warnIfDynamic(p.Child(blocks, key))
	}
	return r.replaceOrAppend(blocks, same, body)
}

// appendBlock adds one more block of the type at p.
func (r *run) appendBlock(p *tree.Place, body *tree.Node) error {
	if owner, ok := p.In.(*tree.Body); ok && p.Key == "dynamic" && len(body.Labels) == 1 {
		return owner.AppendDynamic(r.editor, body)
	}
	if blocks := p.AsBlocks(); blocks != nil {
		return tree.Append(r.editor, blocks, body)
	}
	if p.Body != nil {
		return tree.Fail("List required", "%s is one block. To add another, end the path at the block's type.", p)
	}
	return p.Put(r.editor, body)
}
