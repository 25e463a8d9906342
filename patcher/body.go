package patcher

import "slices"

// A body is the inside of a block as the engine sees it once override files are
// merged in. Under each name, the last layer that has it hides the others.
type body struct {
	layers []*node // the primary file's first
	// merged is set on a lifecycle block, whose arguments are overridden one by one.
	merged *blockList
}

func (b *body) isList() bool { return false }

func (b *body) size() int { return len(b.keys()) }

func (b *body) keys() []string {
	var keys distinct
	for _, layer := range b.layers {
		layer.open()
		for _, it := range layer.items {
			switch {
			case layer.json && it.name == "//": // a comment
			case it.name == "dynamic" && layer.json:
				for _, d := range jsonLabelled(link{layer, it}) {
					keys.add(d.label)
				}
			case it.name == "dynamic" && len(it.value.labels) == 1:
				keys.add(it.value.labels[0])
			default:
				keys.add(it.name)
			}
		}
	}
	return keys.list
}

// holder returns the layer whose key is in effect, or nil.
func (b *body) holder(key string) *node {
	for _, layer := range slices.Backward(b.layers) {
		if value := layer.field(key); value != nil && !b.ignores(layer, key, value) || len(dynamicBlocks(layer, key)) > 0 {
			return layer
		}
	}
	return nil
}

// ignores reports the lifecycle arguments that the engines do not override.
func (b *body) ignores(layer *node, key string, value *node) bool {
	if b.merged == nil || !layer.doc.isOverride() {
		return false
	}
	if key != "ignore_changes" {
		return key == "replace_triggered_by"
	}
	first := b.layers[0].field(key)
	return value.is(tupleShape) && (len(value.items) == 0 || first.is(leafShape))
}

func (b *body) get(key string) element {
	layer := b.holder(key)
	if layer == nil {
		return element{}
	}
	value := layer.field(key)
	if value == nil || value.isBody || layer.json && (value.role.isBlock() || isRepeated(layer, key)) {
		if list := b.blockList(key); list.size() > 0 {
			return element{blocks: list}
		}
		return element{} // an empty array or a null stands for no block
	}
	return element{expr: value}
}

// isRepeated reports whether a JSON body spells a block type in several places.
func isRepeated(layer *node, key string) bool {
	first := slices.IndexFunc(layer.items, func(it *item) bool { return it.name == key })
	return first != layer.find(key) || len(dynamicBlocks(layer, key)) > 0
}

func (b *body) set(e *editor, key string, v *node) error {
	switch layer := b.holder(key); {
	case b.get(key).blocks != nil:
		return errNeedsBody // a body goes to the blocks themselves
	case v.isBody && !layer.json:
		return errNeedsExpression
	default:
		return e.replaceItem(layer, layer.find(key), v)
	}
}

// insert adds to the primary file, since an override file may not hold
// depends_on, conditions or validations.
func (b *body) insert(e *editor, key string, v *node) error {
	layer := b.layers[0]
	if b.merged != nil && layer.doc.isOverride() && !b.merged.owner.layers[0].doc.isOverride() {
		var err error
		if layer, err = b.merged.addToPrimary(e); err != nil {
			return err
		}
		b.layers = slices.Insert(b.layers, 0, layer)
	}
	layer.open()
	switch r := layer.roleOf(key); {
	case !layer.json && !isIdentifier(key):
		return fail("Invalid name", "%q cannot be the name of an argument or a block.", key)
	case !v.isBody && (r.isBlock() || key == "dynamic" && layer.find(key) >= 0):
		return errNeedsBody
	case r == "provisioners" && len(v.labels) == 0:
		return fail("Label required", `a provisioner has a type, so write value "local-exec" { … } or the like.`)
	}
	if i := layer.find(key); i >= 0 && (layer.json || !v.isBody) {
		return e.replaceItem(layer, i, v) // the engine makes nothing of what is there
	}
	at := len(layer.items)
	if !v.isBody && !layer.json {
		at = attributesEnd(layer)
	}
	return e.insertItem(layer, at, key, v)
}

// attributesEnd returns the index after a body's last attribute.
func attributesEnd(layer *node) int {
	at := len(layer.items)
	for at > 0 && layer.items[at-1].value.isBody {
		at--
	}
	return at
}

// remove clears every layer, so that nothing hidden shows through.
func (b *body) remove(e *editor, key string) { b.removeExcept(e, key, nil) }

func (b *body) removeExcept(e *editor, key string, keep *node) {
	for _, layer := range b.layers {
		if layer == keep {
			continue
		}
		for _, d := range dynamicBlocks(layer, key) {
			d.remove(e)
		}
		object{layer}.remove(e, key)
	}
}

// keepingIgnoredChanges runs edit on a top-level body. The engines pass over an
// empty ignore_changes in an override file, so if the edit changes that list, the
// ones that it hides must go.
func (b *body) keepingIgnoredChanges(e *editor, edit func() error) error {
	const key = "ignore_changes"
	if len(b.layers) == 1 {
		return edit()
	}
	lifecycle := b.blockList("lifecycle").get("0").body
	if lifecycle == nil || lifecycle.holder(key) == nil {
		return edit()
	}
	holder := lifecycle.holder(key)
	before := holder.field(key).source()
	err := edit()
	if after := holder.field(key); after != nil && after.source() != before {
		lifecycle.removeExcept(e, key, holder)
	}
	return err
}
