package patcher

import "slices"

// A blockList is the nested blocks of one type, static and dynamic, in the order
// of the text.
type blockList struct {
	owner  *body
	name   string
	layer  *node // of owner: the one that holds them
	blocks []nested
}

// A link is an item and the node that it is in.
type link struct {
	holder *node
	item   *item
}

func (l link) index() int { return slices.Index(l.holder.items, l.item) }

// A nested block is known by the way to it from the enclosing body. In native
// syntax that is one link; JSON adds one for each label and array.
type nested struct {
	way     []link
	label   string
	content *link // of a dynamic block
}

// inner returns the link whose value is the body that paths lead into.
func (b nested) inner() link {
	if b.content != nil {
		return *b.content
	}
	return b.way[len(b.way)-1]
}

// remove also takes away the JSON around the block, if nothing else is in it.
func (b nested) remove(e *editor) {
	for _, l := range slices.Backward(b.way) {
		if e.removeItem(l.holder, l.index()); len(l.holder.items) > 0 {
			return
		}
	}
}

func (b *body) blockList(name string) *blockList {
	list := &blockList{owner: b, name: name, layer: b.holder(name)}
	list.refresh()
	return list
}

func (l *blockList) refresh() {
	if l.layer != nil {
		l.blocks = blocksIn(l.layer, l.name)
	}
}

func (l *blockList) isMerged() bool {
	return l.name == "lifecycle" && len(l.owner.layers) > 1 && l.layer.roleOf(l.name).isBlock()
}

func (l *blockList) isList() bool { return true }

func (l *blockList) size() int { return len(l.blocks) }

func (l *blockList) keys() []string { return indexes(len(l.blocks)) }

func (l *blockList) get(key string) element {
	i := index(key)
	if i < 0 || i >= len(l.blocks) {
		return element{}
	}
	if !l.isMerged() {
		return element{body: &body{layers: []*node{l.blocks[i].inner().item.value}}}
	}
	merged := &body{merged: l}
	for _, layer := range l.owner.layers {
		for _, b := range blocksIn(layer, l.name) {
			merged.layers = append(merged.layers, b.inner().item.value)
		}
	}
	return element{body: merged}
}

func (l *blockList) set(e *editor, key string, v *node) error {
	if !v.isBody {
		return errNeedsBody
	}
	if primary := l.owner.layers[0]; l.isMerged() {
		l.owner.removeExcept(e, l.name, primary)
		l.layer, key = primary, "0"
		if l.refresh(); len(l.blocks) == 0 {
			return l.owner.insert(e, l.name, v)
		}
	}
	unlabelled := *v // the block keeps its own labels
	unlabelled.labels = nil
	inner := l.blocks[index(key)].inner()
	return e.replaceItem(inner.holder, inner.index(), &unlabelled)
}

// addToPrimary gives the primary file a lifecycle block, and returns its body.
func (l *blockList) addToPrimary(e *editor) (*node, error) {
	if err := l.owner.insert(e, l.name, emptyBody(nil)); err != nil {
		return nil, err
	}
	return l.owner.layers[0].field(l.name), nil
}

func (l *blockList) insert(e *editor, key string, v *node) error {
	if !v.isBody {
		return errNeedsBody
	}
	if len(l.blocks) == 0 || l.layer.roleOf(l.name) == "provisioners" && len(v.labels) == 0 {
		return l.owner.insert(e, l.name, v)
	}
	defer l.refresh()
	i, after := index(key), 0
	if i == len(l.blocks) {
		i, after = i-1, 1
	}
	way := l.blocks[i].way
	if !l.layer.json || way[0].item.name != l.name {
		return e.insertItem(l.layer, way[0].index()+after, l.name, v)
	}
	list := way[0].item.value
	if list.is(tupleShape) {
		return e.insertItem(list, way[1].index()+after, "", v)
	}
	array := &node{span: span{text: "[" + list.source() + "]"}, json: true, role: list.role, indent: list.indent}
	if err := e.replaceItem(l.layer, way[0].index(), array); err != nil {
		return err
	}
	list = way[0].item.value
	list.open()
	return e.insertItem(list, after, "", v)
}

func (l *blockList) remove(e *editor, key string) {
	if len(l.blocks) == 1 {
		l.owner.remove(e, l.name) // with those that it hid
		l.blocks = nil
		return
	}
	i := index(key)
	l.blocks[i].remove(e)
	l.blocks = slices.Delete(l.blocks, i, i+1)
}

// blocksIn finds the blocks of one type in a body.
func blocksIn(layer *node, name string) []nested {
	var found []nested
	layer.open()
	for _, it := range layer.items {
		switch l := (link{layer, it}); {
		case it.name == "dynamic":
			found = append(found, dynamicsAt(l, name)...)
		case it.name != name:
		case it.value.isBody:
			found = append(found, nested{way: []link{l}})
		case layer.json && it.value.role == "provisioners":
			found = append(found, jsonLabelled(l)...)
		case layer.json:
			found = append(found, jsonBodies([]link{l})...)
		}
	}
	return found
}

func dynamicBlocks(layer *node, name string) []nested {
	var found []nested
	layer.open()
	for _, it := range layer.items {
		if it.name == "dynamic" {
			found = append(found, dynamicsAt(link{layer, it}, name)...)
		}
	}
	return found
}

// dynamicsAt returns the dynamic blocks under an item that make blocks of type name.
func dynamicsAt(l link, name string) []nested {
	var all, found []nested
	if labels := l.item.value.labels; l.holder.json {
		all = jsonLabelled(l)
	} else if len(labels) == 1 {
		all = []nested{{way: []link{l}, label: labels[0]}}
	}
	for _, d := range all {
		if d.label != name {
			continue
		}
		if content := blocksIn(d.inner().item.value, "content"); len(content) == 1 {
			d.content = new(content[0].inner())
			found = append(found, d)
		}
	}
	return found
}

// jsonBodies returns the object at the end of way, or each object of the array there.
func jsonBodies(way []link) []nested {
	value := way[len(way)-1].item.value
	if value.is(objectShape) {
		return []nested{{way: way}}
	}
	var found []nested
	for _, it := range value.items {
		if it.value.is(objectShape) {
			found = append(found, nested{way: append(slices.Clip(way), link{value, it})})
		}
	}
	return found
}

// jsonLabelled returns the blocks with one label under an item.
func jsonLabelled(l link) []nested {
	var found []nested
	for _, level := range jsonBodies([]link{l}) {
		labels := level.inner().item.value
		for _, it := range labels.items {
			for _, b := range jsonBodies(append(slices.Clip(level.way), link{labels, it})) {
				b.label = it.name
				found = append(found, b)
			}
		}
	}
	return found
}
