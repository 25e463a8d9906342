package tree

import (
	"strings"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// Every operation is made of three edits: an item is replaced, inserted or removed. Each edit
// follows the layout around it, and adds or removes the commas and line ends that the syntax
// needs.

func (e *Editor) replaceItem(n *Node, it *Item, v *Node) error {
	old := it.Value.Source()
	e.Growth.subtract(len(old))
	lineEnds := it.comma.text == "" && (it.trail.text == "\n" || it.trail.text == "\r\n")
	value, err := e.fit(v, n, it.Name, it.Value.indent, lineEnds)
	if err != nil {
		return err
	}
	if value.IsBody {
		value.Labels = it.Value.Labels
	}
	it.Value = value
	e.Changed = e.Changed || value.text != old
	return nil
}

// insertItem puts v before the item at i, or last if i is the number of items.
func (e *Editor) insertItem(n *Node, i int, name string, v *Node) error {
	if n.shape == bodyShape {
		e.unfold(n)
	}
	it := &Item{Name: name, key: e.span(n.keyText(i, name, v))}
	var indent string
	if i < len(n.items) {
		indent = e.layOutBefore(n, i, it)
	} else {
		indent = e.layOutLast(n, it)
	}
	if v.IsBody && !n.json && i > 0 {
		it.above = &filler{span: e.span(n.eol())}
	}

	value, err := e.fit(v, n, name, indent, it.comma.text == "" && it.trail.endsLine())
	if err != nil {
		return err
	}
	it.Value = value
	n.addItem(i, it)
	e.Changed = true
	return nil
}

// layOutBefore lays out an item that goes before the one at i, and returns the
// indentation of its line.
func (e *Editor) layOutBefore(n *Node, i int, it *Item) string {
	next := n.items[i]
	if n.shape != bodyShape {
		it.comma = e.span(",")
	}
	if n.startsLine(i) {
		it.indent = e.span(next.Value.indent)
		it.trail = e.span(n.eol())
	} else {
		it.indent = e.span(text.Indentation(next.indent.text))
		next.indent = e.span(" " + withoutIndentation(next.indent.text))
	}
	return next.Value.indent
}

// layOutLast lays out an item that goes after all others, and returns the
// indentation of its line.
func (e *Editor) layOutLast(n *Node, it *Item) string {
	last := len(n.items) - 1
	indent := n.indent
	switch {
	case n.startsLine(last + 1):
		indent = n.innerIndent()
		if last >= 0 && n.startsLine(last) {
			indent = n.items[last].Value.indent
		}
		it.indent = e.span(indent)
		it.trail = e.span(n.eol())
	case last >= 0:
		indent = n.items[last].Value.indent
		it.indent = e.span(" ")
	case n.shape == objectShape && !n.json && n.tail.isOneSpan() && n.tail.text == "}":
		// {} becomes { key = value }.
		it.indent = e.span(" ")
		n.tail = &filler{span: e.span(" "), after: n.tail}
	}
	if last >= 0 {
		e.separate(n, n.items[last], it)
	}
	return indent
}

// separate puts a comma between a new last item and the one before it, if one is needed.
func (e *Editor) separate(n *Node, previous, it *Item) {
	if previous.comma.text != "" {
		it.comma = e.span(",") // the list ends in a comma, and goes on doing so
		return
	}
	if n.shape != tupleShape && !n.json && previous.trail.endsLine() {
		return // the line end is enough
	}
	previous.comma = e.span(",")
	if !previous.Value.isCut() && text.EndsInHeredoc(previous.Value.text) {
		previous.gap = e.span(n.eol() + previous.Value.indent)
	}
}

func (e *Editor) removeItem(n *Node, i int) {
	gone, startedLine := n.items[i], n.startsLine(i)
	e.Growth.subtract(len(gone.Value.Source()))
	e.Changed = true
	n.dropItem(i)

	// Comments on lines of their own stay. A blank line goes with the block below it.
	kept := gone.above
	if gone.Value.IsBody && kept.isOneSpan() && strings.TrimSpace(kept.text) == "" {
		kept = nil
	}
	following := &n.tail
	if i < len(n.items) {
		following = &n.items[i].above
	}
	*following = &filler{before: kept, span: e.span(""), after: *following}

	e.closeGap(n, i, gone, startedLine)
	if i == 0 && len(n.items) > 0 && n.shape == objectShape {
		e.quoteFor(n.items[0])
	}
}

// quoteFor quotes an object's first key if it is "for", which would start a for expression.
func (e *Editor) quoteFor(first *Item) {
	if rest, ok := strings.CutPrefix(first.key.text, "for"); ok && first.Name == "for" {
		first.key = e.span(`"for"` + rest)
	}
}

// closeGap mends the line ends, spaces and commas around an item that was at i.
func (e *Editor) closeGap(n *Node, i int, gone *Item, startedLine bool) {
	wasLast, endedLine := i == len(n.items), gone.trail.endsLine()
	switch {
	case endedLine && !startedLine && i > 0:
		n.items[i-1].trail = e.span(n.eol())
	case endedLine && !startedLine:
		n.head = e.span(n.head.text + n.eol())
	case !endedLine && !wasLast:
		next := n.items[i]
		next.indent = e.span(text.Indentation(gone.indent.text) + withoutIndentation(next.indent.text))
	}

	// JSON allows no comma at the end, and within one line none is wanted.
	sharedLine := !startedLine && !endedLine
	if wasLast && i > 0 && gone.comma.text == "" && (n.json || sharedLine) {
		n.items[i-1].comma = e.span("")
	}
}

// unfold spreads a block that is written on one line over several, since that
// form holds one attribute at most.
func (e *Editor) unfold(n *Node) {
	if n.head.endsLine() {
		return
	}
	var tail strings.Builder
	n.tail.walk(func(s span) { tail.WriteString(s.text) })
	n.head = e.span(n.head.text + n.eol())
	n.tail = &filler{span: e.span(n.indent + withoutIndentation(tail.String()))}
	for _, it := range n.items {
		it.indent = e.span(n.innerIndent() + withoutIndentation(it.indent.text))
		it.trail = e.span(n.eol())
		it.Value.indent = n.innerIndent()
	}
}

func withoutIndentation(s string) string { return strings.TrimLeft(s, " \t") }

// startsLine reports whether the item at i is, or would be, first on its line.
func (n *Node) startsLine(i int) bool {
	if i == 0 {
		return n.head.endsLine()
	}
	return n.items[i-1].trail.endsLine()
}

func (n *Node) innerIndent() string {
	if strings.HasPrefix(n.indent, "\t") {
		return n.indent + "\t"
	}
	return n.indent + "  "
}

// keyText writes what precedes the value v of a new item at i.
func (n *Node) keyText(i int, name string, v *Node) string {
	switch {
	case n.shape == tupleShape:
		return ""
	case n.json:
		return jsonText(name, n.role) + ": "
	case v.IsBody:
		return text.Header(name, v.Labels)
	case n.shape == objectShape && n.role != references:
		name = text.ObjectKey(name)
	}
	// Align the equals sign with the one above, if that can be done without changing the line
	// above.
	if i > 0 && n.startsLine(i) && n.startsLine(i-1) && !strings.Contains(n.items[i-1].Value.text, "\n") {
		if width := strings.Index(n.items[i-1].key.text, " = "); width > len(name) {
			name += strings.Repeat(" ", width-len(name))
		}
	}
	return name + " = "
}
