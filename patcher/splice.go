package patcher

import (
	"slices"
	"strings"
)

// All operations come down to three edits: an item is replaced, inserted or removed.
// They follow the layout that they find, and see to the commas and line ends that
// the syntax needs.

func (e *editor) replaceItem(n *node, i int, v *node) error {
	it := n.items[i]
	_ = e.grow(-len(it.value.source()), nil) // the fit below checks the sum
	lineEnds := it.comma.text == "" && (it.trail.text == "\n" || it.trail.text == "\r\n")
	value, err := e.fit(v, n, it.name, it.value.indent, lineEnds)
	if err != nil {
		return err
	}
	if value.isBody {
		value.labels = it.value.labels
	}
	it.value = value
	return nil
}

// insertItem puts v before the item at i, or last if i is the number of items.
func (e *editor) insertItem(n *node, i int, name string, v *node) error {
	if n.shape == bodyShape {
		e.unfold(n)
	}
	it := &item{name: name, key: e.span(n.keyText(i, name, v))}
	indent := n.indent
	switch {
	case i < len(n.items):
		indent = e.placeBefore(n, i, it)
	case n.startsLine(i):
		indent = e.placeOnLastLine(n, it)
	case i > 0:
		it.indent, indent = e.span(" "), n.items[i-1].value.indent
	case n.shape == objectShape && !n.json && len(n.tail) == 1 && n.tail[0].text == "}":
		it.indent, n.tail = e.span(" "), []span{e.span(" "), n.tail[0]}
	}
	if i == len(n.items) && i > 0 {
		e.continueAfter(n, n.items[i-1], it)
	}
	if v.isBody && !n.json && i > 0 {
		it.above = []span{e.span(n.eol())}
	}
	var err error
	if it.value, err = e.fit(v, n, name, indent, it.comma.text == "" && it.trail.endsLine()); err == nil {
		n.items = slices.Insert(n.items, i, it)
	}
	return err
}

// placeBefore lays out an item that goes before the one at i, and returns the
// indentation of its line.
func (e *editor) placeBefore(n *node, i int, it *item) string {
	next := n.items[i]
	if n.shape != bodyShape {
		it.comma = e.span(",")
	}
	if n.startsLine(i) {
		it.indent, it.trail = e.span(next.value.indent), e.span(n.eol())
	} else {
		it.indent, next.indent = e.span(indentation(next.indent.text)), e.span(" "+strings.TrimLeft(next.indent.text, " \t"))
	}
	return next.value.indent
}

func (e *editor) placeOnLastLine(n *node, it *item) string {
	indent := n.innerIndent()
	if last := len(n.items) - 1; last >= 0 && n.startsLine(last) {
		indent = n.items[last].value.indent
	}
	it.indent, it.trail = e.span(indent), e.span(n.eol())
	return indent
}

// continueAfter separates a new last item from the one before it.
func (e *editor) continueAfter(n *node, last, it *item) {
	switch {
	case last.comma.text != "":
		it.comma = e.span(",")
	case n.shape == tupleShape || n.json || !last.trail.endsLine():
		if last.comma = e.span(","); endsInHeredoc(last.value) {
			last.gap = e.span(n.eol() + last.value.indent)
		}
	}
}

func (e *editor) removeItem(n *node, i int) {
	gone, startsLine := n.items[i], n.startsLine(i)
	_ = e.grow(-len(gone.value.source()), nil) // shrinking passes no limit
	n.items = slices.Delete(n.items, i, i+1)
	isLast := i == len(n.items)

	// Comments on lines of their own stay. A blank line goes with the block below it.
	kept := gone.above
	if gone.value.isBody && len(kept) == 1 && strings.TrimSpace(kept[0].text) == "" {
		kept = nil
	}
	kept = append(kept, e.span(""))
	if isLast {
		n.tail = append(kept, n.tail...)
	} else {
		n.items[i].above = append(kept, n.items[i].above...)
	}

	e.closeGap(n, i, gone, startsLine)
	if i == 0 && !isLast && n.shape == objectShape && n.items[0].name == "for" && strings.HasPrefix(n.items[0].key.text, "for") {
		// Unquoted, a first key "for" would start a for expression.
		n.items[0].key = e.span(`"for"` + strings.TrimPrefix(n.items[0].key.text, "for"))
	}
}

// closeGap mends the line ends, spaces and commas around an item that was at i.
func (e *editor) closeGap(n *node, i int, gone *item, startsLine bool) {
	isLast := i == len(n.items)
	switch endsLine := gone.trail.endsLine(); {
	case endsLine && !startsLine && i > 0:
		n.items[i-1].trail = e.span(n.eol())
	case endsLine && !startsLine:
		n.head = e.span(n.head.text + n.eol())
	case !endsLine && !isLast:
		next := n.items[i]
		next.indent = e.span(indentation(gone.indent.text) + strings.TrimLeft(next.indent.text, " \t"))
	}
	if isLast && i > 0 && gone.comma.text == "" && (n.json || !gone.trail.endsLine() && !startsLine) {
		n.items[i-1].comma = e.span("")
	}
}

// unfold spreads a block that is written on one line over several, since that
// form holds one attribute at most.
func (e *editor) unfold(n *node) {
	if n.head.endsLine() {
		return
	}
	var tail strings.Builder
	for _, s := range n.tail {
		tail.WriteString(s.text)
	}
	n.head = e.span(n.head.text + n.eol())
	n.tail = []span{e.span(n.indent + strings.TrimLeft(tail.String(), " \t"))}
	for _, it := range n.items {
		it.indent, it.trail = e.span(n.innerIndent()+strings.TrimLeft(it.indent.text, " \t")), e.span(n.eol())
		it.value.indent = n.innerIndent()
	}
}

// startsLine reports whether the item at i is, or would be, first on its line.
func (n *node) startsLine(i int) bool {
	if i == 0 {
		return n.head.endsLine()
	}
	return n.items[i-1].trail.endsLine()
}

func (n *node) innerIndent() string {
	if strings.HasPrefix(n.indent, "\t") {
		return n.indent + "\t"
	}
	return n.indent + "  "
}

// keyText writes what precedes the value v of a new item at i.
func (n *node) keyText(i int, name string, v *node) string {
	switch {
	case n.shape == tupleShape:
		return ""
	case n.json:
		return jsonText(name, n.role) + ": "
	case v.isBody:
		for _, label := range v.labels {
			name += " " + quote(label)
		}
		return name + " "
	case n.shape == objectShape && n.role != references:
		name = objectKey(name)
	}
	// Line up with the equals sign above where that takes no change to its line.
	if i > 0 && n.startsLine(i) && n.startsLine(i-1) && !strings.Contains(n.items[i-1].value.text, "\n") {
		if width := strings.Index(n.items[i-1].key.text, " = "); width > len(name) {
			name += strings.Repeat(" ", width-len(name))
		}
	}
	return name + " = "
}
