package op

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// mergeDefaults is merge with keep_existing: it adds only what the block does not have.
// nullIsUnset says that a null at p counts as missing. It is true for an argument of a block
// and at the end of the path. Deeper inside an object, null is a value like any other.
func (r *run) mergeDefaults(p *tree.Place, defaults *tree.Node, nullIsUnset bool) error {
	isBlock := p.Body != nil || p.Blocks != nil
	if defaults.IsBody || isBlock && defaults.IsObject() {
		return r.mergeBlocks(p, defaults)
	}
	if isBlock {
		return tree.ErrNeedsBody
	}
	defaults = defaults.WithoutNulls()
	p.PinKey(r.editor)

	switch {
	case defaults.IsNull():
		return nil
	case !p.Exists() || nullIsUnset && p.Expr.IsNull():
		return p.Put(r.editor, defaults)
	case hasKnownKeys(defaults) && hasKnownKeys(p.Expr):
		return r.mergeItems(p, defaults)
	case !p.Expr.IsObject() && (!p.Expr.IsOpaque() || p.Expr.HoldsReferences()):
		return nil // the block has a value of its own, with no keys to add to
	case !nullIsUnset && !hasKnownKeys(defaults):
		r.warnOfShallowDefaults(p, defaults)
		return nil
	default:
		return r.wrapDefaults(p, defaults, nullIsUnset)
	}
}

func hasKnownKeys(n *tree.Node) bool { return n.IsObject() && !n.HasComputedKey() }

func mayBeObject(n *tree.Node) bool { return n.IsObject() || n.MayHideObject() }

// warnOfShallowDefaults is called where the block's own value at p is kept whole.
func (r *run) warnOfShallowDefaults(p *tree.Place, defaults *tree.Node) {
	if mayBeObject(defaults) && p.Expr.IsSurelyObject() {
		r.warn(tree.Ordinary, "Defaults stop at an object",
			"%s is an object, and gets no defaults: only the engine can tell their keys. Merge them in an operation whose path is %[1]s.", p)
	}
}

// wrapDefaults has the engine put defaults under the expression at p.
func (r *run) wrapDefaults(p *tree.Place, defaults *tree.Node, nullIsUnset bool) error {
	if len(p.Rest) > 0 {
		return r.wrapAlongRest(p, func(old, access, indent string) string {
			return orDefaults(presentAt(old, access), defaults, indent)
		})
	}

	own := p.Expr.Argument("")
	isObject := p.Expr.IsSurelyObject()
	switch {
	case isObject && !mayBeObject(defaults):
		return nil
	case isObject && len(nestedObjects(defaults)) == 0:
		r.warnOfNestedObjects(p, defaults)
		return r.putWrapped(p, "merge("+keysOf(defaults, "")+", "+own+")")
	case nullIsUnset:
		return r.putWrapped(p, orDefaults(presentAt(own, ""), defaults, ""))
	default:
		return r.putWrapped(p, overDefaults(own, defaults, ""))
	}
}

// warnOfNestedObjects looks for objects inside the one at p, which opaque defaults do not reach.
func (r *run) warnOfNestedObjects(p *tree.Place, defaults *tree.Node) {
	if hasKnownKeys(defaults) || !p.Expr.IsObject() {
		return
	}
	in := p.Container()
	for _, key := range in.Keys() {
		r.warnOfShallowDefaults(p.Child(in, key), defaults)
	}
}

// orDefaults writes an expression for a value with its defaults. present is the text of a list
// that holds the value, or that is empty if there is none.
func orDefaults(present string, defaults *tree.Node, indent string) string {
	fallback := "{}"
	if !defaults.IsObject() {
		fallback = defaults.Argument(indent)
	}
	own := "concat(" + present + ", [" + fallback + "])[0]"
	if !mayBeObject(defaults) {
		return own
	}
	return overDefaults(own, defaults, indent)
}

// overDefaults writes an expression that adds to own the keys of defaults that it lacks. If
// own is not an object, the expression gives own unchanged.
func overDefaults(own string, defaults *tree.Node, indent string) string {
	ownKeys := objectAt("tap_own", "")
	layers := []string{keysOf(defaults, indent), ownKeys}

	var entries []string
	for _, it := range nestedObjects(defaults) {
		key := text.ObjectKey(it.Name)
		inner := fmt.Sprintf("merge({ %s = {} }, %s)%s", key, ownKeys, accessor(it.Name))
		entries = append(entries, key+" = "+overDefaults(inner, it.Value, indent+"  "))
	}
	if len(entries) > 0 {
		layers = append(layers, objectOf(entries, indent))
	}
	return fmt.Sprintf("[for tap_own in [%s] : [tap_own, merge(%s)][can(keys(tap_own)) ? 1 : 0]][0]", own, strings.Join(layers, ", "))
}

// keysOf writes defaults as an argument of merge.
func keysOf(defaults *tree.Node, indent string) string {
	if defaults.IsSurelyObject() {
		return defaults.Argument(indent)
	}
	return objectAt(defaults.Argument(indent), "")
}

// nestedObjects returns the items of defaults that are merged one level further down.
func nestedObjects(defaults *tree.Node) []*tree.Item {
	if !hasKnownKeys(defaults) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(defaults.Items()), func(it *tree.Item) bool { return !hasKnownKeys(it.Value) })
}
