package tree

import "slices"

// An index finds the items of a large object or body without a search, so that
// visiting each of them takes linear time.
type index struct {
	named    map[string][]*Item  // in the order of the text
	computed int                 // how many items have a computed key
	blocks   map[string][]nested // what blocksIn has found since the last edit
}

// indexedFrom is the number of items from which a node has an index.
const indexedFrom = 16

func (n *Node) buildIndex() {
	if len(n.items) < indexedFrom || n.shape == tupleShape {
		n.index = nil
		return
	}
	n.index = &index{named: make(map[string][]*Item, len(n.items)), blocks: map[string][]nested{}}
	for _, it := range n.items {
		n.index.add(it)
	}
}

// add records an item that comes after all others of its name.
func (x *index) add(it *Item) {
	if it.computed != nil {
		x.computed++
		return
	}
	x.named[it.Name] = append(x.named[it.Name], it)
}

// addItem puts an item at i.
func (n *Node) addItem(i int, it *Item) {
	n.items = slices.Insert(n.items, i, it)
	isLast := i == len(n.items)-1
	if n.index == nil || !isLast && len(n.index.named[it.Name]) > 0 {
		n.buildIndex()
		return
	}
	n.index.add(it)

	found, known := n.index.blocks[it.Name]
	if known && it.Value.IsBody && isLast {
		n.index.blocks[it.Name] = append(found, nested{way: []link{{n, it}}})
	} else if it.Value.IsBody {
		clear(n.index.blocks)
	}
}

// dropItem takes out the item at i.
func (n *Node) dropItem(i int) {
	gone := n.items[i]
	n.items = slices.Delete(n.items, i, i+1)
	switch {
	case n.index == nil:
	case gone.computed != nil:
		n.index.computed--
	default:
		n.index.forget(gone)
	}
}

func (x *index) forget(gone *Item) {
	namesakes := x.named[gone.Name]
	for i, it := range slices.Backward(namesakes) {
		if it == gone {
			x.named[gone.Name] = slices.Delete(namesakes, i, i+1)
			break
		}
	}
	if gone.Value.IsBody {
		clear(x.blocks)
	}
}

// named returns the items with that name. The caller must not keep the slice
// across an edit.
func (n *Node) named(name string) []*Item {
	n.open()
	if n.index != nil {
		return n.index.named[name]
	}
	var found []*Item
	for _, it := range n.items {
		if it.Name == name && it.computed == nil {
			found = append(found, it)
		}
	}
	return found
}

// find returns the last item with that name, which is the one that counts in an
// object, or nil.
func (n *Node) find(name string) *Item {
	n.open()
	candidates := n.items
	if n.index != nil {
		candidates = n.index.named[name]
	}
	for _, it := range slices.Backward(candidates) {
		if it.Name == name && it.computed == nil {
			return it
		}
	}
	return nil
}

// HasComputedKey reports whether n is an object with a key that only the engine
// can evaluate.
func (n *Node) HasComputedKey() bool {
	switch {
	case !n.IsObject():
		return false
	case n.index != nil:
		return n.index.computed > 0
	default:
		return slices.ContainsFunc(n.items, func(it *Item) bool { return it.computed != nil })
	}
}
