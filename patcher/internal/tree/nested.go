package tree

import "slices"

// A link is an item and the node that it is in.
type link struct {
	holder *Node
	item   *Item
}

func (l link) position() int { return l.holder.position(l.item) }

// A nested is a nested block, given as the links that lead to it from the enclosing body. In
// native syntax that is one link. JSON has one more for each label and each array.
type nested struct {
	way     []link
	label   string
	content *link // of a dynamic block
}

// own returns the link whose value is the block's body.
func (b nested) own() link { return b.way[len(b.way)-1] }

// inner returns the link whose value is the body that paths lead into.
func (b nested) inner() link {
	if b.content != nil {
		return *b.content
	}
	return b.own()
}

func (b nested) body() *Body {
	body := Layered(b.inner().item.Value)
	if b.content != nil {
		body.dynamic = b.own().item.Value
	}
	return body
}

// remove also takes away the JSON around the block, if nothing else is in it.
func (b nested) remove(e *Editor) {
	for _, l := range slices.Backward(b.way) {
		e.removeItem(l.holder, l.position())
		if len(l.holder.items) > 0 {
			return
		}
	}
}

// blocksIn finds the blocks of one type in a body.
func blocksIn(layer *Node, name string) []nested {
	layer.open()
	// In JSON, blocks also come and go inside a property, which the index does not see.
	if layer.index == nil || layer.json || name == "dynamic" {
		return searchBlocks(layer, name)
	}
	found, known := layer.index.blocks[name]
	if !known {
		found = searchBlocks(layer, name)
		layer.index.blocks[name] = found
	}
	return found
}

func searchBlocks(layer *Node, name string) []nested {
	var found []nested
	for _, it := range layer.items {
		switch l := (link{layer, it}); {
		case it.Name == "dynamic":
			found = append(found, dynamicsAt(l, name)...)
		case it.Name != name:
		case it.Value.IsBody:
			found = append(found, nested{way: []link{l}})
		case layer.json && it.Value.role == "provisioners":
			found = append(found, jsonLabelled(l)...)
		case layer.json:
			found = append(found, jsonBodies([]link{l})...)
		}
	}
	return found
}

// dynamicBlocks finds the dynamic blocks in a body that make blocks of type name.
func dynamicBlocks(layer *Node, name string) []nested {
	var found []nested
	for _, it := range layer.named("dynamic") {
		found = append(found, dynamicsAt(link{layer, it}, name)...)
	}
	return found
}

// dynamicsAt returns the dynamic blocks under an item that make blocks of type name.
func dynamicsAt(l link, name string) []nested {
	var all, found []nested
	if l.holder.json {
		all = jsonLabelled(l)
	} else if labels := l.item.Value.Labels; len(labels) == 1 {
		all = []nested{{way: []link{l}, label: labels[0]}}
	}
	for _, d := range all {
		if d.label != name {
			continue
		}
		if content := blocksIn(d.own().item.Value, "content"); len(content) == 1 {
			d.content = new(content[0].inner())
			found = append(found, d)
		}
	}
	return found
}

// jsonBodies returns the object at the end of way, or each object of the array there.
func jsonBodies(way []link) []nested {
	value := way[len(way)-1].item.Value
	if value.IsObject() {
		return []nested{{way: way}}
	}
	var found []nested
	for _, it := range value.items {
		if it.Value.IsObject() {
			found = append(found, nested{way: append(slices.Clip(way), link{value, it})})
		}
	}
	return found
}

// jsonLabelled returns the blocks with one label under an item.
func jsonLabelled(l link) []nested {
	var found []nested
	for _, level := range jsonBodies([]link{l}) {
		labels := level.own().item.Value
		for _, it := range labels.items {
			for _, b := range jsonBodies(append(slices.Clip(level.way), link{labels, it})) {
				b.label = it.Name
				found = append(found, b)
			}
		}
	}
	return found
}
