package tree

import "slices"

// A BlockList is the nested blocks of one type, static and dynamic, in the order
// of the text. It is a [Container].
type BlockList struct {
	owner  *Body
	name   string
	layer  *Node // of owner: the one that holds them
	blocks []nested
}

func (b *Body) blockList(name string) *BlockList {
	list := &BlockList{owner: b, name: name, layer: b.holder(name)}
	list.refresh()
	return list
}

func (l *BlockList) refresh() {
	if l.layer != nil {
		l.blocks = blocksIn(l.layer, l.name)
	}
}

// isLayeredLifecycle reports whether l is a lifecycle block that overrides may add to.
func (l *BlockList) isLayeredLifecycle() bool {
	return l.name == "lifecycle" && len(l.owner.Layers) > 1 && l.layer.roleOf(l.name).isBlock()
}

// IsList is true.
func (l *BlockList) IsList() bool { return true }

// Size counts the blocks.
func (l *BlockList) Size() int { return len(l.blocks) }

// Keys lists their indexes.
func (l *BlockList) Keys() []string { return indexKeys(len(l.blocks)) }

// Get returns the body of a block, or the content of a dynamic one.
func (l *BlockList) Get(key string) Element {
	i := indexOf(key)
	if i < 0 || i >= len(l.blocks) {
		return Element{}
	}
	if !l.isLayeredLifecycle() {
		return Element{Body: l.blocks[i].body()}
	}
	merged := &Body{lifecycle: l}
	for _, layer := range l.owner.Layers {
		for _, b := range blocksIn(layer, l.name) {
			merged.Layers = append(merged.Layers, b.inner().item.Value)
		}
	}
	return Element{Body: merged}
}

// Set replaces the body of a block, which keeps its labels.
func (l *BlockList) Set(e *Editor, key string, v *Node) error {
	if !v.IsBody {
		return ErrNeedsBody
	}
	if l.isLayeredLifecycle() {
		l.layer = l.owner.Layers[0]
		l.owner.removeExcept(e, l.name, l.layer)
		l.refresh()
		if len(l.blocks) == 0 {
			return l.owner.Insert(e, l.name, v)
		}
		key = "0"
	}
	unlabelled := *v
	unlabelled.Labels = nil
	inner := l.blocks[indexOf(key)].inner()
	return e.replaceItem(inner.holder, inner.item, &unlabelled)
}

// Insert adds a block next to one of those that are there.
func (l *BlockList) Insert(e *Editor, key string, v *Node) error {
	if !v.IsBody {
		return ErrNeedsBody
	}
	if len(l.blocks) == 0 || l.layer.roleOf(l.name) == "provisioners" && len(v.Labels) == 0 {
		return l.owner.Insert(e, l.name, v)
	}
	defer l.refresh()

	i, offset := indexOf(key), 0
	if i == len(l.blocks) {
		i, offset = i-1, 1 // after the last block
	}
	way := l.blocks[i].way
	property := way[0].item
	if !l.layer.json || property.Name != l.name {
		return e.insertItem(l.layer, way[0].position()+offset, l.name, v)
	}
	if property.Value.IsTuple() {
		return e.insertItem(property.Value, way[1].position()+offset, "", v)
	}

	// In JSON the one block that is there becomes an array.
	array := property.Value.WithSource("[" + property.Value.Source() + "]")
	if err := e.replaceItem(l.layer, property, array); err != nil {
		return err
	}
	property.Value.open()
	return e.insertItem(property.Value, offset, "", v)
}

// Remove takes out one block. If that was the last one in an override file, it also removes
// the blocks that the override replaced, which would otherwise take effect again.
func (l *BlockList) Remove(e *Editor, key string) {
	if len(l.blocks) == 1 {
		l.owner.Remove(e, l.name)
		l.blocks = nil
		return
	}
	i := indexOf(key)
	l.blocks[i].remove(e)
	l.blocks = slices.Delete(l.blocks, i, i+1)
}

// Copy returns a block's body as a node of its own. It is nil for a dynamic block,
// and for one that several files make up.
func (l *BlockList) Copy(key string) *Node {
	b := l.blocks[indexOf(key)]
	if b.content != nil || len(l.Get(key).Body.Layers) > 1 {
		return nil
	}
	n := b.inner().item.Value.Detached()
	n.IsBody = true
	if b.label != "" {
		n.Labels = []string{b.label}
	}
	return n
}
