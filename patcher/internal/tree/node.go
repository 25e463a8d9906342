package tree

import (
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

type shape uint8

const (
	unopened shape = iota
	leafShape
	objectShape
	tupleShape
	bodyShape // of a block in native syntax; in JSON a body is an object
)

// A Node is an expression or a block's body, in either syntax. It starts as one span of text.
// When a path leads into it, it is opened: cut into smaller spans that together give the same
// text. An edit then replaces some spans, and leaves the others untouched.
type Node struct {
	IsBody bool
	Labels []string // of the block that a body is, or is to become

	span
	doc    *text.Document // where it stands; nil if it stands in no file
	json   bool
	role   role
	indent string // of the line that it starts on

	// What the parser made of the text, if it has seen it, and the offset at
	// which the text starts in the parser's ranges.
	expr   hcl.Expression
	syntax *hclsyntax.Body
	base   int

	shape shape
	head  span // to the opening bracket, and the rest of its line if that is blank
	items []*Item
	tail  *filler // from the last item's end
	index *index  // nil while there are few items
}

// An Item is an attribute, a nested block, an object's entry or a tuple's element.
type Item struct {
	Name     string
	Value    *Node
	computed *computedKey // in place of a name

	// The text around the value, in its order.
	above  *filler // whole lines of comments and blanks
	indent span
	key    span // all up to the value, such as `name = ` or `dynamic "port" `
	gap    span // between the value and the comma
	comma  span
	trail  span // the rest of the line, if no item follows on it
}

// Expression makes a node of text in native syntax that starts in column one.
func Expression(source string) *Node { return &Node{span: span{text: source}} }

// Data makes a node of JSON whose strings are text, and no templates.
func Data(source string) *Node {
	return &Node{span: span{text: text.EscapePrefixes(source)}, json: true, role: verbatim}
}

// NewBody makes a node of a body in native syntax, with its braces.
func NewBody(source string, labels []string) *Node {
	return &Node{span: span{text: source}, IsBody: true, Labels: labels}
}

// Parsed makes a node of an expression or a body that the parser found at offset
// start of a rule file. It is opened throughout, so that reading it changes nothing
// and goroutines can share it.
func Parsed(syntax hclsyntax.Node, source string, start int, indent string) *Node {
	n := &Node{span: span{text: source}, indent: indent, base: start}
	switch syntax := syntax.(type) {
	case *hclsyntax.Body:
		n.syntax = syntax
		n.IsBody = true
	case hcl.Expression:
		n.expr = syntax
	}
	n.openAll()
	return n
}

// BlockBody makes a node of source, which is the body of b before or after edits.
func BlockBody(b *text.Block, source string) *Node {
	isJSON := b.Doc.IsJSON()
	return &Node{span: span{text: source, at: b.Start}, doc: b.Doc, json: isJSON, IsBody: !isJSON, role: role(b.Kind), indent: b.Indent}
}

// AsTopLevel returns a copy of a body as that of a new top-level block.
func (n *Node) AsTopLevel(kind string) *Node {
	body := NewBody(text.Reindent(n.Source(), n.indent, "", "\n"), nil)
	body.role = role(kind)
	return body
}

// WithSource returns a node that stands where n does, and has other text.
func (n *Node) WithSource(source string) *Node {
	return &Node{span: span{text: source}, json: n.json, role: n.role, indent: n.indent, IsBody: n.IsBody, Labels: n.Labels}
}

// Detached returns the node's present text as a node of its own.
func (n *Node) Detached() *Node { return n.WithSource(n.Source()) }

// Source returns the node's text with the edits made so far.
func (n *Node) Source() string {
	if !n.isCut() {
		return n.text
	}
	var source strings.Builder
	n.walk(func(s span) { source.WriteString(s.text) })
	return source.String()
}

// clone returns a node that later edits of n do not reach.
func (n *Node) clone() *Node {
	c := *n
	c.items = make([]*Item, len(n.items))
	for i, it := range n.items {
		copied := *it
		copied.Value = it.Value.clone()
		c.items[i] = &copied
	}
	c.buildIndex()
	return &c
}

func (n *Node) isCut() bool { return n.shape > leafShape }

func (n *Node) is(s shape) bool { return n != nil && n.open() == s }

// IsObject reports whether n is an object that is written out. Like the other
// tests of a node's kind, it is false for nil.
func (n *Node) IsObject() bool { return n.is(objectShape) }

// IsTuple reports whether n is a list that is written out.
func (n *Node) IsTuple() bool { return n.is(tupleShape) }

// IsLeaf reports whether n has no items: it is opaque or a single value.
func (n *Node) IsLeaf() bool { return n.is(leafShape) }

// Items returns what is in a body, an object or a tuple. The slice is n's own.
func (n *Node) Items() []*Item {
	n.open()
	return n.items
}

// Field returns the value under name in an object or body, or nil.
func (n *Node) Field(name string) *Node {
	if it := n.find(name); it != nil && n.shape != tupleShape {
		return it.Value
	}
	return nil
}

// KeyCovers reports whether an offset of a [Parsed] node's text lies in the key of
// an item, at any depth.
func (n *Node) KeyCovers(offset int) bool {
	i := sort.Search(len(n.items), func(i int) bool { return n.items[i].key.at > offset }) - 1
	if i < 0 {
		return false
	}
	value := n.items[i].Value
	return offset < value.at || value.KeyCovers(offset)
}

// position returns the index of one of n's items. It searches from the end, which
// is where operations start.
func (n *Node) position(it *Item) int {
	for i, other := range slices.Backward(n.items) {
		if other == it {
			return i
		}
	}
	return -1
}

func (n *Node) eol() string {
	if n.doc == nil {
		return "\n"
	}
	return n.doc.EOL
}

func (n *Node) inOverrideFile() bool { return n.doc != nil && n.doc.IsOverride }
