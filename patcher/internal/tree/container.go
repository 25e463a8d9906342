package tree

import "strconv"

// An Element is what a path can name. At most one field is set, except in JSON,
// where an object in a list may be an expression or the body of a block.
type Element struct {
	Expr   *Node
	Body   *Body
	Blocks *BlockList
}

// Exists reports whether el is anything but the zero Element.
func (el Element) Exists() bool { return el != Element{} }

// A Container is an element with elements inside: the view of a block as JSON.
// The keys of a list are its indexes in decimal.
type Container interface {
	IsList() bool
	Size() int
	Keys() []string
	// Get returns the zero Element for a key that is not there.
	Get(key string) Element
	// Set replaces what is under key, which is there.
	Set(e *Editor, key string, v *Node) error
	// Insert adds a key that is not there, or moves a list's elements up from key.
	Insert(e *Editor, key string, v *Node) error
	Remove(e *Editor, key string)
}

// Container returns nil for a leaf and for what does not exist.
func (el Element) Container() Container {
	switch {
	case el.Body != nil:
		return el.Body
	case el.Blocks != nil:
		return el.Blocks
	case el.Expr.IsObject():
		return object{el.Expr}
	case el.Expr.IsTuple():
		return tuple{Node: el.Expr}
	default:
		return nil
	}
}

// Append adds v to the end of a list.
func Append(e *Editor, list Container, v *Node) error {
	return list.Insert(e, strconv.Itoa(list.Size()), v)
}

type object struct{ *Node }

func (o object) IsList() bool { return false }

func (o object) Size() int { return len(o.Keys()) }

func (o object) Keys() []string {
	var keys distinct
	for _, it := range o.items {
		if it.computed == nil {
			keys.add(it.Name)
		}
	}
	return keys.list
}

func (o object) Get(key string) Element { return Element{Expr: o.Field(key)} }

func (o object) Set(e *Editor, key string, v *Node) error {
	if v.IsBody {
		return ErrNeedsExpression
	}
	if len(o.rivals(key)) > 0 {
		// A later computed key could be the same key, and only the last one counts.
		o.removeNamed(e, key)
		return o.Insert(e, key, v)
	}
	return e.replaceItem(o.Node, o.find(key), v)
}

func (o object) Insert(e *Editor, key string, v *Node) error {
	if v.IsBody {
		return ErrNeedsExpression
	}
	return e.insertItem(o.Node, len(o.items), key, v)
}

func (o object) Remove(e *Editor, key string) {
	o.removeNamed(e, key)
	o.pin(e, key)
}

// removeNamed removes every item with that name.
func (n *Node) removeNamed(e *Editor, name string) {
	for it := n.find(name); it != nil; it = n.find(name) {
		e.removeItem(n, n.position(it))
	}
}

type tuple struct {
	*Node
	ofBlocks bool // it is a property of a JSON body, so its objects may be blocks
}

func (t tuple) IsList() bool { return true }

func (t tuple) Size() int { return len(t.items) }

func (t tuple) Keys() []string { return indexKeys(len(t.items)) }

func (t tuple) Get(key string) Element {
	i := indexOf(key)
	if i < 0 || i >= len(t.items) {
		return Element{}
	}
	el := Element{Expr: t.items[i].Value}
	if t.ofBlocks && el.Expr.IsObject() && !el.Expr.HasComputedKey() {
		el.Body = Layered(el.Expr)
	}
	return el
}

func (t tuple) Set(e *Editor, key string, v *Node) error {
	if v.IsBody && !t.ofBlocks {
		return ErrNeedsExpression
	}
	return e.replaceItem(t.Node, t.items[indexOf(key)], v)
}

func (t tuple) Insert(e *Editor, key string, v *Node) error {
	if v.IsBody && !t.ofBlocks {
		return ErrNeedsExpression
	}
	return e.insertItem(t.Node, indexOf(key), "", v)
}

func (t tuple) Remove(e *Editor, key string) { e.removeItem(t.Node, indexOf(key)) }

// indexOf returns the position that a list's key stands for, or -1.
func indexOf(key string) int {
	if i, err := strconv.Atoi(key); err == nil && i >= 0 {
		return i
	}
	return -1
}

func indexKeys(n int) []string {
	keys := make([]string, n)
	for i := range keys {
		keys[i] = strconv.Itoa(i)
	}
	return keys
}

// distinct collects strings in the order of their first appearance.
type distinct struct {
	list []string
	seen map[string]bool
}

func (d *distinct) add(s string) {
	if d.seen == nil {
		d.seen = map[string]bool{}
	}
	if !d.seen[s] {
		d.seen[s] = true
		d.list = append(d.list, s)
	}
}
