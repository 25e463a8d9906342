package patcher

import (
	"fmt"
	"sync/atomic"
)

// An editor makes one operation's edits to one block. All new text passes through
// it, so that it is attributed and counted.
type editor struct {
	op     *operation
	target *target
	root   *place
	growth *atomic.Int64 // of the whole configuration
}

// A failure is why an operation cannot apply to a block. It never quotes a value,
// which could be a secret or come from the environment.
type failure struct{ summary, detail string }

func (f *failure) Error() string { return f.detail }

// fail makes a failure whose detail continues a sentence about the block.
func fail(summary, format string, args ...any) error {
	return &failure{summary, fmt.Sprintf(format, args...)}
}

// tooLarge is the summary of the failures that continue_on_error does not skip.
const tooLarge = "Patched block too large"

func (e *editor) span(text string) span { return span{text: text, by: e.op} }

// fit rewrites v for the place under key in holder: in its syntax, with its line
// ends, and on a line with the given indentation.
func (e *editor) fit(v, holder *node, key, indent string, lineEnds bool) (*node, error) {
	n := &node{doc: holder.doc, json: holder.json, role: holder.roleOf(key), indent: indent}
	var text string
	switch {
	case holder.json:
		if text = v.labelledJSON(n.role); n.role == verbatim && v.needsEngine() {
			return nil, fail("Constant required", "%s takes no expression.", key)
		}
	case v.isBody && v.json:
		return nil, fail("Blocks of different syntax", "a block of a JSON file cannot move to a file in native syntax.")
	case v.isBody:
		text, n.isBody, n.labels = v.source(), true, v.labels
	default:
		text = enclosed(v.native(), lineEnds)
	}
	n.span = e.span(reindent(text, v.indent, indent, holder.eol()))
	return n, e.grow(len(n.text), n)
}

// grow counts bytes toward the limits, and checks the nesting of the text that
// brought them before anything parses it.
func (e *editor) grow(bytes int, added *node) error {
	e.target.growth += bytes
	if e.growth.Add(int64(bytes)) > maxTotalGrowth {
		return fail(tooLarge, "rules have added more than the limit of %d MiB to the configuration.", maxTotalGrowth/mebibyte)
	}
	if e.target.growth > maxBlockGrowth {
		return fail(tooLarge, "rules have added more than the limit of %d MiB to the block.", maxBlockGrowth/mebibyte)
	}
	if added != nil {
		return checkNesting(added.text, added.json)
	}
	return nil
}

func checkNesting(text string, json bool) error {
	s := scanner{text: text, json: json}
	for len(text) > maxNesting && s.more() {
		s.statement()
	}
	if s.excess != "" {
		return fail(tooLarge, "the result has %s.", s.excess)
	}
	return nil
}

// needsEngine reports whether any part of n is opaque.
func (n *node) needsEngine() bool {
	if n.isOpaque() || n.hasComputedKey() {
		return true
	}
	for _, it := range n.items {
		if it.value.needsEngine() {
			return true
		}
	}
	return false
}

func (n *node) eol() string {
	if n.doc == nil {
		return "\n"
	}
	return n.doc.eol
}
