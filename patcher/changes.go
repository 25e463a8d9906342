package patcher

import (
	"bytes"
	"slices"
	"strings"
)

// An edit puts text in place of a file's bytes from start to end.
type edit struct {
	start, end int
	text       string
	by         []*operation
}

// A changedBlock is a block with the edits that rules made to it, in order.
type changedBlock struct {
	*block
	edits []edit
}

// result returns the block's body with the edits made.
func (c changedBlock) result() string {
	var text strings.Builder
	at := c.start
	for _, e := range c.edits {
		text.WriteString(c.doc.text[at:e.start])
		text.WriteString(e.text)
		at = e.end
	}
	return text.String() + c.doc.text[at:c.end]
}

// editsOf reads off what became of a block. Spans of the file are still in their
// order, so whatever lies between two of them has been replaced.
func editsOf(n *node, b *block) []edit {
	var edits []edit
	var removers []*operation
	at, first := b.start, 0 // edits[first:] are the new spans since the file's last
	resume := func(offset int) {
		if removers != nil {
			edits = slices.Insert(edits, first, edit{by: removers})
		}
		for i := first; i < len(edits); i++ {
			edits[i].start, edits[i].end, at = at, offset, offset
		}
		removers, first = nil, len(edits)
	}
	n.walk(func(s span) {
		switch last := len(edits) - 1; {
		case s.by == nil && s.text != "":
			resume(s.at)
			at = s.at + len(s.text)
		case s.by == nil:
		case s.text == "":
			removers = append(removers, s.by)
		case last >= first && edits[last].by[0] == s.by:
			edits[last].text += s.text
		default:
			edits = append(edits, edit{text: s.text, by: []*operation{s.by}})
		}
	})
	resume(b.end)
	return edits
}

// patched makes the edits of blocks, which are in order, and widens them to whole lines.
func (d *document) patched(blocks []changedBlock) Patched {
	w := changeWriter{old: d.text, text: make([]byte, 0, len(d.text)), oldLine: 1, newLine: 1}
	for _, b := range blocks {
		for _, e := range b.edits {
			w.keep(e.start)
			w.text, w.oldAt, w.by = append(w.text, e.text...), e.end, append(w.by, e.by...)
			if w.atLineStarts() {
				w.close()
			}
		}
	}
	w.keep(len(d.text))
	w.close()
	return Patched{File: File{Name: d.Name, Text: w.text}, Changes: w.changes}
}

// A changeWriter builds a patched file and the list of its changes.
type changeWriter struct {
	old     string
	oldAt   int // how much of old is accounted for
	text    []byte
	changes []Change

	// The last point at which both texts were at the start of a line, and the
	// operations seen since.
	oldStart, newStart int
	oldLine, newLine   int
	by                 []*operation
}

func (w *changeWriter) atLineStarts() bool {
	return (w.oldAt == 0 || w.old[w.oldAt-1] == '\n') && (len(w.text) == 0 || w.text[len(w.text)-1] == '\n')
}

// keep copies the old text up to end. Its first line end closes an open change,
// and its last is where the next one will start.
func (w *changeWriter) keep(end int) {
	from, kept := w.oldAt, w.old[w.oldAt:end]
	for _, stop := range []int{strings.IndexByte(kept, '\n') + 1, strings.LastIndexByte(kept, '\n') + 1} {
		if stop > 0 {
			w.text, w.oldAt = append(w.text, w.old[w.oldAt:from+stop]...), from+stop
			w.close()
		}
	}
	w.text, w.oldAt = append(w.text, w.old[w.oldAt:end]...), end
}

// close ends the lines since the last such call, and records those that differ.
func (w *changeWriter) close() {
	before, after := w.old[w.oldStart:w.oldAt], w.text[w.newStart:]
	if len(w.by) > 0 {
		w.record(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(string(after))))
	}
	w.oldLine += strings.Count(before, "\n")
	w.newLine += bytes.Count(after, []byte{'\n'})
	w.oldStart, w.newStart, w.by = w.oldAt, len(w.text), w.by[:0]
}

func (w *changeWriter) record(before, after []string) {
	c := Change{OldLine: w.oldLine, NewLine: w.newLine}
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after, c.OldLine, c.NewLine = before[1:], after[1:], c.OldLine+1, c.NewLine+1
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	if c.OldLines, c.NewLines = len(before), len(after); c.OldLines+c.NewLines == 0 {
		return
	}
	slices.SortFunc(w.by, func(a, b *operation) int { return a.order - b.order })
	for _, op := range slices.Compact(w.by) {
		c.By = append(c.By, op.declared)
	}
	w.changes = append(w.changes, c)
}
