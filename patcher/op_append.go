package patcher

import (
	"slices"
	"strconv"
)

func runAppend(e *editor, p *place) error {
	p, err := e.createParents(p)
	if err != nil {
		return err
	}
	v, err := e.op.value.at(e.target, p)
	if err != nil {
		return err
	}
	var id *node // the value's own key
	if key := e.op.key; key != "" {
		if id = v.field(key); id == nil && (v.isBody || !v.isOpaque()) {
			return fail("Missing key", "the value has no %q to be known by.", key)
		}
	}
	switch {
	case v.isBody && len(p.rest) == 0:
		return appendKeyedBlock(e, p, v, id)
	case v.isBody:
		return errNeedsExpression
	case p.blocks != nil || p.body != nil:
		return errNeedsBody
	case !p.exists() || p.expr.isNull():
		return p.put(e, expression("["+v.argument("")+"]"))
	case p.expr.role == references:
		return appendReference(e, p, v)
	case p.expr.isOpaque():
		return wrapAppend(e, p, v)
	case !p.expr.is(tupleShape):
		return fail("List required", "%s is not a list.", p)
	}
	list := p.container()
	same, decided := sameKey(list, e.op.key, id)
	if !decided {
		return wrapAppend(e, p, v)
	}
	return replaceOrAppend(e, list, same, v)
}

// sameKey returns the elements of list whose field equals id, if the text tells.
func sameKey(list container, field string, id *node) (keys []string, decided bool) {
	if field == "" {
		return nil, true
	}
	for _, key := range list.keys() {
		switch list.get(key).hasField(field, func(n *node) answer { return sameID(n, id) }) {
		case undecided:
			return nil, false
		case yes:
			keys = append(keys, key)
		case no:
		}
	}
	return keys, true
}

func sameID(n, id *node) answer {
	if id == nil {
		return undecided
	}
	return equal(element{expr: n}, element{expr: id})
}

func replaceOrAppend(e *editor, list container, keys []string, v *node) error {
	if len(keys) == 0 {
		return list.insert(e, strconv.Itoa(list.size()), v)
	}
	for _, key := range keys {
		if err := list.set(e, key, v); err != nil {
			return err
		}
	}
	return nil
}

// appendReference adds to a list such as depends_on, unless it is covered already.
func appendReference(e *editor, p *place, v *node) error {
	list := p.expr
	switch {
	case list.spelling() == "all":
		return nil
	case !list.is(tupleShape):
		return fail("List required", "%s is not a list that is written out.", p)
	case slices.ContainsFunc(list.items, func(it *item) bool { return it.value.spelling() == v.spelling() }):
		return nil
	default:
		return e.insertItem(list, len(list.items), "", v)
	}
}

func appendKeyedBlock(e *editor, p *place, v, id *node) error {
	blocks := p.asBlocks()
	if blocks == nil || id == nil {
		return appendBlock(e, p, v)
	}
	same, decided := sameKey(blocks, e.op.key, id)
	if !decided {
		return undecidable(p, "has a block whose "+e.op.key+" only the engine can compare")
	}
	return replaceOrAppend(e, blocks, same, v)
}

// appendBlock adds one more block of the type at p.
func appendBlock(e *editor, p *place, v *node) error {
	if owner, ok := p.in.(*body); ok && p.key == "dynamic" && len(v.labels) == 1 {
		// It joins the blocks that it makes more of, or an override would hide it.
		if layer := owner.holder(v.labels[0]); layer != nil {
			owner = &body{layers: []*node{layer}}
		}
		layer := owner.layers[0]
		layer.open()
		return e.insertItem(layer, len(layer.items), p.key, v)
	}
	if blocks := p.asBlocks(); blocks != nil {
		return blocks.insert(e, strconv.Itoa(blocks.size()), v)
	}
	if p.body != nil {
		return fail("List required", "%s is one block. To add another, end the path at the block's type.", p)
	}
	return p.put(e, v)
}
