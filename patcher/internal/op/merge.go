package op

import (
	"strconv"

	"github.com/tapguard/tapguard/patcher/internal/tree"
)

func (r *run) merge(p *tree.Place) error {
	p, err := r.createParents(p)
	if err != nil {
		return err
	}
	patch, err := r.valueAt(p)
	switch {
	case err != nil:
		return err
	case patch.IsBody && len(p.Rest) > 0:
		return tree.ErrNeedsExpression
	case r.KeepExisting:
		return r.mergeDefaults(p, patch, true)
	case len(p.Rest) > 0:
		r.warnOfHiddenKeys(p.String()+p.Rest.String(), patch)
		return r.wrapMerge(p, patch)
	case patch.IsOpaque() && (p.Container() != nil || p.Expr.IsOpaque()):
		return errOpaquePatch
	default:
		return r.mergePatch(p, patch)
	}
}

var errOpaquePatch = tree.Fail("Cannot decide from the text",
	"a deep merge needs the keys of its value written out. For a shallow one, use set with merge(tap.old, …).")

// mergePatch applies a patch as RFC 7386 does. An opaque part of the patch is a
// leaf, which replaces what is there.
func (r *run) mergePatch(p *tree.Place, patch *tree.Node) error {
	switch {
	case patch.IsBody:
		return r.mergeBlocks(p, patch)
	case p.Up == nil && !patch.IsObject():
		return tree.ErrNeedsBody
	case patch.IsNull() && p.Exists():
		p.In.Remove(r.editor, p.Key)
		return nil
	case patch.IsNull():
		p.PinKey(r.editor)
		return nil
	case !patch.IsObject():
		r.warnOfDroppedKeys(p, patch)
		return p.Put(r.editor, patch)
	}

	p.PinKey(r.editor)
	switch {
	case p.Blocks != nil:
		return r.mergeBlocks(p, patch)
	case p.Expr.IsOpaque() || p.Expr.HasComputedKey():
		r.warnOfDroppedKeys(p, patch)
		return r.wrapMerge(p, patch)
	case p.Body == nil && !p.Expr.IsObject():
		return p.Put(r.editor, patch.WithoutNulls())
	default:
		return r.mergeItems(p, patch)
	}
}

const replacesObject = "Merge replaces an object"

// warnOfDroppedKeys looks for an opaque part of patch that replaces an object.
func (r *run) warnOfDroppedKeys(p *tree.Place, patch *tree.Node) {
	switch {
	case patch.MayHideObject() && hasKeys(p.Expr):
		r.warn(tree.Ordinary, replacesObject,
			"%s is an object, and its keys are dropped: the value for it is an expression that only the engine can evaluate. "+
				"To keep them, use set there with merge(tap.old, …). To drop them, use set with the value alone.", p)
	case p.Expr.MayHideObject():
		r.warnOfHiddenKeys(p.String(), patch)
	case patch.IsObject() && p.Expr.IsObject():
		for _, it := range patch.Items() {
			r.warnOfDroppedKeys(p.Child(p.Container(), it.Name), it.Value)
		}
	}
}

// warnOfHiddenKeys is warnOfDroppedKeys for a path at which the old value is opaque.
// Most opaque values are strings and numbers, so it warns only of a sure object.
func (r *run) warnOfHiddenKeys(path string, patch *tree.Node) {
	if patch.MayHideObject() && r.block.IsObject(patch) {
		r.warn(tree.Ordinary, replacesObject,
			"any keys that %s has are dropped: the value for it is an object whose keys only the engine can tell. "+
				"Write those keys out in the rule, or put the value under the block's own with keep_existing.", path)
	}
	if patch.IsObject() {
		for _, it := range patch.Items() {
			r.warnOfHiddenKeys(path+"/"+tree.Escape(it.Name), it.Value)
		}
	}
}

// hasKeys reports whether n is surely an object, and not one that is written out empty.
func hasKeys(n *tree.Node) bool {
	return n.IsSurelyObject() && (n.IsOpaque() || len(n.Items()) > 0)
}

// mergeBlocks merges into the block at p, or each block of the type at p. Where
// there is none it starts from an empty one.
func (r *run) mergeBlocks(p *tree.Place, patch *tree.Node) error {
	if p.Body != nil {
		return r.mergeItems(p, patch)
	}
	blocks := p.AsBlocks()
	if !p.Exists() || blocks != nil && blocks.Size() == 0 {
		if err := r.create(p, tree.NewBody("{}", patch.Labels)); err != nil {
			return err
		}
		return r.mergeBlocks(p, patch)
	}
	if blocks == nil {
		return tree.ErrNeedsExpression
	}
	for _, key := range blocks.Keys() {
		if err := r.mergeItems(p.Child(blocks, key), patch); err != nil {
			return err
		}
	}
	return nil
}

// mergeItems merges key by key.
func (r *run) mergeItems(p *tree.Place, patch *tree.Node) error {
	if patch.HasComputedKey() {
		return errOpaquePatch
	}
	r.warnIfDynamic(p)
	in := p.Container()
	blocksSeen := map[string]int{}
	for _, it := range patch.Items() {
		child := p.Child(in, it.Name)
		var err error
		switch {
		case it.Value.IsBody:
			err = r.mergeNestedBlock(child, it.Value, blocksSeen[it.Name])
			blocksSeen[it.Name]++
		case r.KeepExisting:
			err = r.mergeDefaults(child, it.Value, child.InBody())
		default:
			err = r.mergePatch(child, it.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mergeNestedBlock merges a patch's nth block of a type into the nth of those at p.
func (r *run) mergeNestedBlock(p *tree.Place, body *tree.Node, n int) error {
	if p.Key == "dynamic" {
		if r.KeepExisting && len(body.Labels) == 1 && p.In.Get(body.Labels[0]).Exists() {
			return nil
		}
		return r.appendBlock(p, body)
	}
	if blocks := p.AsBlocks(); blocks != nil && blocks.Size() > 0 {
		p = p.Child(blocks, strconv.Itoa(n))
	}
	return r.mergeBlocks(p, body)
}
