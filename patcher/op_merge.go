package patcher

import (
	"slices"
	"strconv"
)

func runMerge(e *editor, p *place) error {
	p, err := e.createParents(p)
	if err != nil {
		return err
	}
	v, err := e.op.value.at(e.target, p)
	if err != nil {
		return err
	}
	if v.isOpaque() && len(p.rest) == 0 && (p.container() != nil || p.expr.isOpaque()) {
		return errOpaquePatch
	}
	for _, s := range slices.Backward(p.rest) {
		if v.isBody {
			return errNeedsExpression
		}
		v = expression("{ " + objectKey(s.name) + " = " + v.argument("") + " }")
	}
	return merge(e, p, v)
}

var errOpaquePatch = fail("Cannot decide from the text",
	"a deep merge needs the keys of its value written out. For a shallow one, use set with merge(tap.old, …).")

// merge applies a patch as RFC 7386 does. An opaque part of the patch is a leaf,
// which replaces what is there.
func merge(e *editor, p *place, patch *node) error {
	switch {
	case patch.isBody:
		return mergeBlocks(e, p, patch)
	case p.up == nil && !patch.is(objectShape):
		return errNeedsBody
	case patch.isNull():
		if p.exists() {
			p.in.remove(e, p.key)
		}
		return nil
	case !patch.is(objectShape):
		return p.put(e, patch)
	case p.blocks != nil:
		return mergeBlocks(e, p, patch)
	case p.expr.isOpaque() || p.expr.hasComputedKey():
		return wrapMerge(e, p, patch)
	case p.body == nil && !p.expr.is(objectShape):
		return p.put(e, withoutNulls(e, patch.detached()))
	default:
		return mergeItems(e, p, patch)
	}
}

// mergeBlocks merges into the block at p, or each block of the type at p. Where
// there is none it starts from an empty one.
func mergeBlocks(e *editor, p *place, patch *node) error {
	if p.body != nil {
		return mergeItems(e, p, patch)
	}
	if blocks := p.asBlocks(); !p.exists() || blocks != nil && blocks.size() == 0 {
		if err := p.create(e, emptyBody(patch.labels)); err != nil {
			return err
		}
		return mergeBlocks(e, p, patch)
	}
	blocks := p.asBlocks()
	if blocks == nil {
		return errNeedsExpression
	}
	for _, key := range blocks.keys() {
		if err := mergeItems(e, p.child(blocks, keySegment(key), key), patch); err != nil {
			return err
		}
	}
	return nil
}

// mergeItems merges key by key. The nth block of a type goes into the nth there.
func mergeItems(e *editor, p *place, patch *node) error {
	if patch.hasComputedKey() {
		return errOpaquePatch
	}
	patch.open()
	in, seen := p.container(), map[string]int{}
	for _, it := range patch.items {
		child := p.child(in, keySegment(it.name), it.name)
		var err error
		switch blocks := child.asBlocks(); {
		case !it.value.isBody:
			err = merge(e, child, it.value)
		case it.name == "dynamic":
			err = appendBlock(e, child, it.value)
		case blocks != nil && blocks.size() > 0:
			key := strconv.Itoa(seen[it.name])
			err = mergeBlocks(e, child.child(blocks, keySegment(key), key), it.value)
		default:
			err = mergeBlocks(e, child, it.value)
		}
		if seen[it.name]++; err != nil {
			return err
		}
	}
	return nil
}

// withoutNulls removes the null entries of an object and of the objects in it.
// Lists are values like any other, and keep theirs.
func withoutNulls(e *editor, n *node) *node {
	if n.is(objectShape) {
		for i, it := range slices.Backward(n.items) {
			if withoutNulls(e, it.value).isNull() {
				e.removeItem(n, i)
			}
		}
	}
	return n
}
