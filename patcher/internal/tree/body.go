package tree

import (
	"slices"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// ForEachKey is the key under which the content of a dynamic block shows that
// block's for_each.
const ForEachKey = "@for_each"

// A Body is the inside of a block as the engine sees it, with override files merged in. The
// part that one file gives is called a layer. If several layers have the same name, the last
// one wins and hides the others. A Body is a [Container].
type Body struct {
	Layers []*Node // the primary file's first

	// lifecycle is set on a lifecycle block that has overrides. Its arguments are
	// overridden one by one, unlike those of any other nested block.
	lifecycle *BlockList
	// dynamic is set on the content of a dynamic block, and is that block's own body.
	dynamic *Node
}

// Layered makes a Body of its layers.
func Layered(layers ...*Node) *Body { return &Body{Layers: layers} }

// Snapshot returns copies of the layers that later edits do not reach.
func (b *Body) Snapshot() []*Node {
	layers := make([]*Node, len(b.Layers))
	for i, layer := range b.Layers {
		layers[i] = layer.clone()
	}
	return layers
}

// IsList is false.
func (b *Body) IsList() bool { return false }

// Size counts the keys.
func (b *Body) Size() int { return len(b.Keys()) }

// Keys lists the names of attributes and the types of nested blocks.
func (b *Body) Keys() []string {
	var keys distinct
	for _, layer := range b.Layers {
		for _, it := range layer.Items() {
			switch {
			case layer.json && it.Name == "//": // a comment
			case it.Name == "dynamic" && layer.json:
				for _, d := range jsonLabelled(link{layer, it}) {
					keys.add(d.label)
				}
			case it.Name == "dynamic" && len(it.Value.Labels) == 1:
				keys.add(it.Value.Labels[0])
			default:
				keys.add(it.Name)
			}
		}
	}
	return keys.list
}

// holder returns the layer that wins for key, or nil if none has it.
func (b *Body) holder(key string) *Node {
	for _, layer := range slices.Backward(b.Layers) {
		if value := layer.Field(key); value != nil && !b.ignores(layer, key, value) {
			return layer
		}
		if len(dynamicBlocks(layer, key)) > 0 {
			return layer
		}
	}
	return nil
}

// ignores reports the lifecycle arguments that the engines do not override.
func (b *Body) ignores(layer *Node, key string, value *Node) bool {
	if b.lifecycle == nil || !layer.inOverrideFile() {
		return false
	}
	if key != "ignore_changes" {
		return key == "replace_triggered_by"
	}
	primaryIgnoresAll := b.Layers[0].Field(key).IsLeaf()
	return value.IsTuple() && (len(value.items) == 0 || primaryIgnoresAll)
}

// Get returns an attribute, or all blocks of a type.
func (b *Body) Get(key string) Element {
	if key == ForEachKey && b.dynamic != nil {
		return Element{Expr: b.dynamic.Field("for_each")}
	}
	layer := b.holder(key)
	if layer == nil {
		return Element{}
	}
	value := layer.Field(key)
	if value != nil && !value.IsBody && !isSurelyJSONBlock(layer, key, value) {
		return Element{Expr: value}
	}
	if list := b.blockList(key); list.Size() > 0 {
		return Element{Blocks: list}
	}
	return Element{} // an empty array or a null stands for no block
}

// isSurelyJSONBlock reports whether a property of a JSON body can be nothing but
// blocks: the engine takes nothing else there, or it is spelt in several places.
func isSurelyJSONBlock(layer *Node, key string, value *Node) bool {
	return layer.json && (value.role.isBlock() || len(layer.named(key)) > 1 || len(dynamicBlocks(layer, key)) > 0)
}

// Set replaces an attribute. Blocks are replaced through their [BlockList].
func (b *Body) Set(e *Editor, key string, v *Node) error {
	if key == ForEachKey && b.dynamic != nil {
		return Layered(b.dynamic).Set(e, "for_each", v)
	}
	layer := b.holder(key)
	switch {
	case b.Get(key).Blocks != nil:
		return ErrNeedsBody
	case v.IsBody && !layer.json:
		return ErrNeedsExpression
	default:
		return e.replaceItem(layer, layer.find(key), v)
	}
}

// Insert adds to the primary file, since an override file may not hold
// depends_on, conditions or validations.
func (b *Body) Insert(e *Editor, key string, v *Node) error {
	if key == ForEachKey {
		return Fail("Path not found", "only a dynamic block has a %s.", ForEachKey)
	}
	if err := b.ensurePrimaryLayer(e); err != nil {
		return err
	}
	layer := b.Layers[0]
	existing := layer.find(key)
	switch r := layer.roleOf(key); {
	case !layer.json && !text.IsIdentifier(key):
		return Fail("Invalid name", "%q cannot be the name of an argument or a block.", key)
	case !v.IsBody && (r.isBlock() || key == "dynamic" && existing != nil):
		return ErrNeedsBody
	case r == "provisioners" && len(v.Labels) == 0:
		return Fail("Label required", `a provisioner has a type, so write value "local-exec" { … } or the like.`)
	}

	switch {
	case existing != nil && (layer.json || !v.IsBody):
		// Get found nothing, so this is what the engine ignores, such as an empty array.
		return e.replaceItem(layer, existing, v)
	case v.IsBody || layer.json:
		return e.insertItem(layer, len(layer.items), key, v)
	default:
		return e.insertItem(layer, attributesEnd(layer), key, v)
	}
}

// ensurePrimaryLayer gives the primary file a lifecycle block if only override files have one.
func (b *Body) ensurePrimaryLayer(e *Editor) error {
	if b.lifecycle == nil || !b.Layers[0].inOverrideFile() {
		return nil
	}
	owner := b.lifecycle.owner
	if owner.Layers[0].inOverrideFile() {
		return nil
	}
	if err := owner.Insert(e, "lifecycle", NewBody("{}", nil)); err != nil {
		return err
	}
	b.Layers = slices.Insert(b.Layers, 0, owner.Layers[0].Field("lifecycle"))
	return nil
}

// attributesEnd returns the index after a body's last attribute.
func attributesEnd(layer *Node) int {
	at := len(layer.items)
	for at > 0 && layer.items[at-1].Value.IsBody {
		at--
	}
	return at
}

// AppendDynamic adds a dynamic block with one label. It goes into the layer that has the other
// blocks of its type. In an earlier layer, an override would hide it.
func (b *Body) AppendDynamic(e *Editor, v *Node) error {
	layer := b.holder(v.Labels[0])
	if layer == nil {
		layer = b.Layers[0]
	}
	return e.insertItem(layer, len(layer.Items()), "dynamic", v)
}

// TakesOnlyBlocks reports whether the engine accepts no attribute called key.
func (b *Body) TakesOnlyBlocks(key string) bool { return b.Layers[0].roleOf(key).isBlock() }

// Remove takes key out of every layer. Otherwise a value that an override hid would take
// effect again.
func (b *Body) Remove(e *Editor, key string) {
	if key == ForEachKey && b.dynamic != nil {
		b.dynamic.removeNamed(e, "for_each")
		return
	}
	b.removeExcept(e, key, nil)
}

func (b *Body) removeExcept(e *Editor, key string, keep *Node) {
	for _, layer := range b.Layers {
		if layer == keep {
			continue
		}
		for _, d := range dynamicBlocks(layer, key) {
			d.remove(e)
		}
		layer.removeNamed(e, key)
	}
}

// KeepingIgnoredChanges runs edit on a top-level body. If the edit changes ignore_changes, the
// lists that it overrides are removed. The engines ignore an empty ignore_changes in an
// override file, and would fall back to those.
func (b *Body) KeepingIgnoredChanges(e *Editor, edit func() error) error {
	const key = "ignore_changes"
	if len(b.Layers) == 1 {
		return edit()
	}
	lifecycle := b.blockList("lifecycle").Get("0").Body
	if lifecycle == nil || lifecycle.holder(key) == nil {
		return edit()
	}

	holder := lifecycle.holder(key)
	before := holder.Field(key).Source()
	err := edit()
	if after := holder.Field(key); after != nil && after.Source() != before {
		lifecycle.removeExcept(e, key, holder)
	}
	return err
}

// MayYieldNothing reports whether b is the content of a dynamic block whose for_each may be
// empty. It is false if a rule wrote the for_each.
func (b *Body) MayYieldNothing() bool {
	if b == nil || b.dynamic == nil {
		return false
	}
	forEach := b.dynamic.Field("for_each")
	return forEach != nil && forEach.by == nil && len(forEach.Items()) == 0
}
