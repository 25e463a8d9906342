package text

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// An Author is the operation of a rule file that wrote or removed some text.
type Author struct {
	Order    int       // among all operations
	Declared hcl.Range // its header
}

// An Edit puts Text in place of an extent of a file.
type Edit struct {
	Extent
	Text string
	By   []*Author
}

// A Change says that OldLines lines of a file, from OldLine on, became NewLines
// lines from NewLine on.
type Change struct {
	OldLine, OldLines int
	NewLine, NewLines int
	By                []hcl.Range
}

// Edited returns the block's body after edits, which lie within it and are in order.
func (b *Block) Edited(edits []Edit) string {
	var text strings.Builder
	at := b.Start
	for _, e := range edits {
		text.WriteString(b.Doc.text[at:e.Start])
		text.WriteString(e.Text)
		at = e.End
	}
	text.WriteString(b.Doc.text[at:b.End])
	return text.String()
}

// Splice makes edits that do not overlap, and returns the new text with its changes
// widened to whole lines. Edits that start at one offset are made in the order given.
func (d *Document) Splice(edits []Edit) ([]byte, []Change) {
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Start - b.Start })
	w := splicer{old: d.text, text: make([]byte, 0, len(d.text)), oldLine: 1, newLine: 1}
	for _, e := range edits {
		w.keepUpTo(e.Start)
		w.text = append(w.text, e.Text...)
		w.oldAt = e.End
		w.by = append(w.by, e.By...)
		if w.atLineStarts() {
			w.endChange()
		}
	}
	w.keepUpTo(len(d.text))
	w.endChange()
	return w.text, w.changes
}

// A splicer builds a patched file and the list of its changes.
type splicer struct {
	old     string
	oldAt   int // how much of old is accounted for
	text    []byte
	changes []Change

	// The last point at which both texts were at the start of a line, and the
	// authors of the edits since.
	oldStart, newStart int
	oldLine, newLine   int
	by                 []*Author
}

func (w *splicer) atLineStarts() bool {
	oldAtStart := w.oldAt == 0 || w.old[w.oldAt-1] == '\n'
	newAtStart := len(w.text) == 0 || w.text[len(w.text)-1] == '\n'
	return oldAtStart && newAtStart
}

// keepUpTo copies the old text up to end. Changes cover whole lines. So the first line end in
// that text closes the current change, and the next change starts after the last one.
func (w *splicer) keepUpTo(end int) {
	start := w.oldAt
	kept := w.old[start:end]
	if first := strings.IndexByte(kept, '\n'); first >= 0 {
		w.copyUpTo(start + first + 1)
		w.endChange()
		w.copyUpTo(start + strings.LastIndexByte(kept, '\n') + 1)
		w.endChange()
	}
	w.copyUpTo(end)
}

func (w *splicer) copyUpTo(end int) {
	w.text = append(w.text, w.old[w.oldAt:end]...)
	w.oldAt = end
}

// endChange records the lines that differ since it was last called.
func (w *splicer) endChange() {
	before, after := w.old[w.oldStart:w.oldAt], w.text[w.newStart:]
	if len(w.by) > 0 {
		w.record(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(string(after))))
	}
	w.oldLine += strings.Count(before, "\n")
	w.newLine += bytes.Count(after, []byte{'\n'})
	w.oldStart = w.oldAt
	w.newStart = len(w.text)
	w.by = w.by[:0]
}

// record adds a change, less the lines at its start and end that are as they were.
func (w *splicer) record(before, after []string) {
	c := Change{OldLine: w.oldLine, NewLine: w.newLine}
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
		c.OldLine++
		c.NewLine++
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	if len(before)+len(after) == 0 {
		return
	}
	c.OldLines, c.NewLines = len(before), len(after)

	slices.SortFunc(w.by, func(a, b *Author) int { return a.Order - b.Order })
	for _, author := range slices.Compact(w.by) {
		c.By = append(c.By, author.Declared)
	}
	w.changes = append(w.changes, c)
}
