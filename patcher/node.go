package patcher

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// A span is a run of text that remembers where it came from: the file at offset
// at, or else the operation by. An empty span with an operation marks a removal.
type span struct {
	text string
	at   int
	by   *operation
}

func (s span) slice(from, to int) span { return span{s.text[from:to], s.at + from, s.by} }

func (s span) endsLine() bool { return strings.HasSuffix(s.text, "\n") }

type shape uint8

const (
	unopened shape = iota
	leafShape
	objectShape
	tupleShape
	bodyShape // of a block in native syntax; in JSON a body is an object
)

// A node is an expression or a block's body, in either syntax. It starts as one
// span. When a path leads into it, it is opened: cut into spans that still add up
// to the same text, so that an edit replaces some and cannot disturb the others.
type node struct {
	span
	doc    *document // where it stands; nil for a value that stands nowhere yet
	json   bool
	role   role
	indent string // of the line that it starts on

	isBody bool
	labels []string // of a body that is on its way to becoming a block

	// What the parser made of the text, if it has seen it, and the offset at
	// which the text starts in the parser's ranges.
	expr   hcl.Expression
	syntax hcl.Body
	base   int

	shape shape
	head  span // to the opening bracket, and the rest of its line if that is blank
	items []*item
	tail  []span // from the last item's end
}

// An item is an attribute, a nested block, an object's entry or a tuple's
// element. The spans are listed in the order of the text.
type item struct {
	above  []span // whole lines of comments and blanks
	indent span
	key    span // all up to the value, such as `name = ` or `dynamic "port" `
	value  *node
	gap    span // between the value and the comma
	comma  span
	trail  span // the rest of the line, if no item follows on it

	name     string
	computed string // in place of a name: the key's expression, in native syntax
}

// walk visits the node's spans in order.
func (n *node) walk(visit func(span)) {
	if n.shape <= leafShape {
		visit(n.span)
		return
	}
	visit(n.head)
	for _, it := range n.items {
		for _, s := range it.above {
			visit(s)
		}
		visit(it.indent)
		visit(it.key)
		it.value.walk(visit)
		visit(it.gap)
		visit(it.comma)
		visit(it.trail)
	}
	for _, s := range n.tail {
		visit(s)
	}
}

// source returns the node's text with the edits made so far.
func (n *node) source() string {
	if n.shape <= leafShape {
		return n.text
	}
	var text strings.Builder
	n.walk(func(s span) { text.WriteString(s.text) })
	return text.String()
}

// clone returns a node that later edits of n do not reach.
func (n *node) clone() *node {
	c := *n
	c.tail, c.items = slices.Clone(n.tail), slices.Clone(n.items)
	for i, it := range c.items {
		copied := *it
		copied.above, copied.value = slices.Clone(it.above), it.value.clone()
		c.items[i] = &copied
	}
	return &c
}

func (n *node) is(s shape) bool { return n != nil && n.open() == s }

// find returns the index of the last item with that name, which is the one that
// counts in an object, or -1.
func (n *node) find(name string) int {
	n.open()
	for i, it := range slices.Backward(n.items) {
		if it.name == name && it.computed == "" {
			return i
		}
	}
	return -1
}

// field returns the value under name in an object or body, or nil.
func (n *node) field(name string) *node {
	if i := n.find(name); i >= 0 && n.shape != tupleShape {
		return n.items[i].value
	}
	return nil
}

func (n *node) hasComputedKey() bool {
	return n.is(objectShape) && slices.ContainsFunc(n.items, func(it *item) bool { return it.computed != "" })
}

// expression makes a node of text in native syntax that starts in column one.
func expression(text string) *node { return &node{span: span{text: text}} }

func emptyBody(labels []string) *node {
	return &node{span: span{text: "{}"}, isBody: true, labels: labels}
}
