package patcher

import "strconv"

// An element is what a path can name. At most one field is set, except in JSON,
// where an object in a list may be an expression or the body of a block.
type element struct {
	expr   *node
	body   *body
	blocks *blockList
}

func (el element) exists() bool { return el != element{} }

// A container is an element with elements inside: the view of a block as JSON.
// The keys of a list are its indexes in decimal.
type container interface {
	isList() bool
	size() int
	keys() []string
	// get returns the zero element for a key that is not there.
	get(key string) element
	// set replaces what is under key, which is there.
	set(e *editor, key string, v *node) error
	// insert adds a key that is not there, or moves a list's elements up from key.
	insert(e *editor, key string, v *node) error
	remove(e *editor, key string)
}

// container returns nil for a leaf and for what does not exist.
func (el element) container() container {
	switch {
	case el.body != nil:
		return el.body
	case el.blocks != nil:
		return el.blocks
	case el.expr.is(objectShape):
		return object{el.expr}
	case el.expr.is(tupleShape):
		return tuple{node: el.expr}
	default:
		return nil
	}
}

type object struct{ *node }

func (o object) isList() bool { return false }

func (o object) size() int { return len(o.keys()) }

func (o object) keys() []string {
	var keys distinct
	for _, it := range o.items {
		if it.computed == "" {
			keys.add(it.name)
		}
	}
	return keys.list
}

func (o object) get(key string) element { return element{expr: o.field(key)} }

func (o object) set(e *editor, key string, v *node) error {
	if v.isBody {
		return errNeedsExpression
	}
	return e.replaceItem(o.node, o.find(key), v)
}

func (o object) insert(e *editor, key string, v *node) error {
	if v.isBody {
		return errNeedsExpression
	}
	return e.insertItem(o.node, len(o.items), key, v)
}

func (o object) remove(e *editor, key string) {
	for i := o.find(key); i >= 0; i = o.find(key) {
		e.removeItem(o.node, i)
	}
}

type tuple struct {
	*node
	ofBlocks bool // it is a property of a JSON body, so its objects may be blocks
}

func (t tuple) isList() bool { return true }

func (t tuple) size() int { return len(t.items) }

func (t tuple) keys() []string { return indexes(len(t.items)) }

func (t tuple) get(key string) element {
	i := index(key)
	if i < 0 || i >= len(t.items) {
		return element{}
	}
	el := element{expr: t.items[i].value}
	if t.ofBlocks && el.expr.is(objectShape) && !el.expr.hasComputedKey() {
		el.body = &body{layers: []*node{el.expr}}
	}
	return el
}

func (t tuple) set(e *editor, key string, v *node) error {
	if v.isBody && !t.ofBlocks {
		return errNeedsExpression
	}
	return e.replaceItem(t.node, index(key), v)
}

func (t tuple) insert(e *editor, key string, v *node) error {
	if v.isBody && !t.ofBlocks {
		return errNeedsExpression
	}
	return e.insertItem(t.node, index(key), "", v)
}

func (t tuple) remove(e *editor, key string) { e.removeItem(t.node, index(key)) }

var (
	errNeedsExpression = fail("Expression required", "the path leads to an expression, so write value = … and not value { … }.")
	errNeedsBody       = fail("Block body required", "the path leads to a block, so write value { … } and not value = ….")
)

// index returns the position that a list's key stands for, or -1.
func index(key string) int {
	if i, err := strconv.Atoi(key); err == nil && i >= 0 {
		return i
	}
	return -1
}

func indexes(n int) []string {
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
		d.seen[s], d.list = true, append(d.list, s)
	}
}
