package tree

import (
	"slices"
	"strings"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// A span is a run of text that knows where it came from. Text from the file has its offset in
// at, and text from a rule has its author in by. An empty span with an author marks a removal.
type span struct {
	text string
	at   int
	by   *text.Author
}

func (s span) slice(from, to int) span { return span{s.text[from:to], s.at + from, s.by} }

func (s span) endsLine() bool { return strings.HasSuffix(s.text, "\n") }

// A filler is the text between items: a span with other fillers before and after
// it. It is never changed, so joining two takes constant time however many items
// have been removed between them. nil is the empty filler.
type filler struct {
	before *filler
	span
	after *filler
}

func (f *filler) walk(visit func(span)) {
	for ; f != nil; f = f.after {
		f.before.walk(visit)
		visit(f.span)
	}
}

func (f *filler) isOneSpan() bool { return f != nil && f.before == nil && f.after == nil }

// walk visits the node's spans in order.
func (n *Node) walk(visit func(span)) {
	if !n.isCut() {
		visit(n.span)
		return
	}
	visit(n.head)
	for _, it := range n.items {
		it.above.walk(visit)
		visit(it.indent)
		visit(it.key)
		it.Value.walk(visit)
		visit(it.gap)
		visit(it.comma)
		visit(it.trail)
	}
	n.tail.walk(visit)
}

// Edits returns the edits that turn block b into n. The spans that came from the file are
// still in their original order. So a gap between the offsets of two of them is text that was
// replaced.
func (n *Node) Edits(b *text.Block) []text.Edit {
	c := editCollector{at: b.Start}
	n.walk(c.add)
	c.resumeAt(b.End)
	return c.edits
}

// An editCollector turns a sequence of spans into edits of their file.
type editCollector struct {
	edits []text.Edit
	at    int // where the last span of the file ended

	// What came since that span.
	written  []text.Edit
	removers []*text.Author
}

func (c *editCollector) add(s span) {
	last := len(c.written) - 1
	switch {
	case s.by == nil && s.text == "":
	case s.by == nil:
		c.resumeAt(s.at)
		c.at = s.at + len(s.text)
	case s.text == "":
		c.removers = append(c.removers, s.by)
	case last >= 0 && c.written[last].By[0] == s.by && len(c.written[last].Text) < joinedEditSize:
		c.written[last].Text += s.text
	default:
		c.written = append(c.written, text.Edit{Text: s.text, By: []*text.Author{s.by}})
	}
}

// joinedEditSize is the size at which an edit stops growing, since each addition copies it.
const joinedEditSize = 4096

// resumeAt places the new text in the gap before offset, where the file goes on.
// The first edit replaces what was in the gap, and the others follow it.
func (c *editCollector) resumeAt(offset int) {
	if c.removers != nil {
		c.written = slices.Insert(c.written, 0, text.Edit{By: c.removers})
	}
	for _, e := range c.written {
		e.Extent = text.Extent{Start: c.at, End: offset}
		c.edits = append(c.edits, e)
		c.at = offset
	}
	c.written = c.written[:0]
	c.removers = nil
}
