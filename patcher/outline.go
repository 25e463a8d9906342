package patcher

import (
	"fmt"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// labelCounts lists the top-level blocks that matter here, with their labels.
var labelCounts = map[string]int{
	"resource": 2, "data": 2, "ephemeral": 2,
	"provider": 1, "module": 1, "variable": 1, "output": 1,
	"locals": 0, "terraform": 0,
}

// A document is a configuration file and the places of its top-level blocks.
// Blocks are parsed one by one, when a rule matches them, so that time and memory
// follow what is patched and even a single large file is worked on in parallel.
type document struct {
	File
	text   string
	eol    string
	blocks []*block
}

// A block is one top-level block, not yet parsed.
type block struct {
	doc        *document
	kind       string // such as "resource"
	labels     []string
	start, end int // the body, with its braces
	line       int // of start
	indent     string
}

func outline(f File) (*document, hcl.Diagnostics) {
	doc := &document{File: f, text: string(f.Text), eol: "\n"}
	if line := firstLine(doc.text); strings.HasPrefix(doc.text[len(line):], "\r\n") {
		doc.eol = "\r\n"
	}
	find := doc.findNative
	if f.isJSON() {
		find = doc.findJSON
	}
	if diags := find(); diags != nil {
		return nil, diags
	}
	line, counted, lineStart := 1, 0, 0
	for _, b := range doc.blocks {
		passed := doc.text[counted:b.start]
		if i := strings.LastIndexByte(passed, '\n'); i >= 0 {
			lineStart = counted + i + 1
		}
		line, counted = line+strings.Count(passed, "\n"), b.start
		b.line, b.indent = line, indentation(doc.text[lineStart:])
	}
	return doc, nil
}

func (d *document) findNative() hcl.Diagnostics {
	if diags := d.checkEncoding(); diags != nil {
		return diags
	}
	s := &scanner{text: d.text}
	if s.next(byteOrderMark) {
		s.at = len(byteOrderMark)
	}
	for s.more() {
		start := s.at
		if d.nativeStatement(s, true) {
			continue
		}
		if diags := d.Check(); diags != nil {
			return diags
		}
		return d.syntaxError(start)
	}
	return nil
}

// nativeStatement reads a blank line or a block, and reports whether it was one.
func (d *document) nativeStatement(s *scanner, topLevel bool) bool {
	if s.blanks(); s.lineEnd() || !s.more() {
		return !s.unclosed
	}
	b := &block{doc: d, kind: s.name()}
	for s.blanks(); !s.next("{"); s.blanks() {
		label, ok := s.label()
		if !ok {
			return false
		}
		b.labels = append(b.labels, label)
	}
	b.start = s.at
	s.at++
	s.nested(func() { s.code('}') })
	b.end = s.at
	if s.blanks(); b.kind == "" || s.unclosed || s.more() && !s.lineEnd() {
		return false
	}
	if count, known := labelCounts[b.kind]; known && count == len(b.labels) {
		d.blocks = append(d.blocks, b)
	}
	if b.kind == "check" && topLevel {
		// A check block may hold a data block of its own. Whatever else is there
		// is the engine's to judge.
		inner := &scanner{text: d.text[:b.end-1], at: b.start + 1}
		for inner.more() {
			if !d.nativeStatement(inner, false) {
				inner.statement()
			}
		}
	}
	return true
}

// label reads a block label, bare or quoted.
func (s *scanner) label() (string, bool) {
	if !s.next(`"`) {
		name := s.name()
		return name, name != ""
	}
	start := s.at
	s.at++
	if s.quoted(); s.unclosed {
		return "", false
	}
	quoted := s.text[start:s.at]
	if !strings.ContainsAny(quoted, `\$%`) {
		return quoted[1 : len(quoted)-1], true
	}
	expr, diags := hclsyntax.ParseExpression([]byte(quoted), "", hcl.InitialPos)
	template, ok := expr.(*hclsyntax.TemplateExpr)
	if diags.HasErrors() || !ok || !template.IsStringLiteral() {
		return "", false
	}
	value, _ := template.Value(nil)
	return value.AsString(), true
}

// syntaxError lets the parser explain why no block starts at an offset.
func (d *document) syntaxError(offset int) hcl.Diagnostics {
	const sample = 256 << 10
	end := min(offset+sample, len(d.Text))
	_, diags := hclsyntax.ParseConfig(d.Text[offset:end], d.Name, d.position(offset))
	switch {
	case diags.HasErrors() && end < len(d.Text) && diags[0].Subject.End.Byte > end-sample/2:
		return d.errorAt(offset, "Invalid block", "The block that starts here has a bracket, string or comment that does not end.")
	case diags.HasErrors():
		return diags[:1]
	}
	return d.errorAt(offset, "Block expected", "Only blocks can stand at the top level of a configuration file.")
}

func (d *document) isOverride() bool {
	name := strings.TrimSuffix(path.Base(d.Name), ".json")
	name = strings.TrimSuffix(name, path.Ext(name))
	return name == "override" || strings.HasSuffix(name, "_override")
}

func (b *block) text() string { return b.doc.text[b.start:b.end] }

// where names the block's file and line.
func (b *block) where() string { return fmt.Sprintf("%s:%d", b.doc.Name, b.line) }

// indentation returns the blanks that text starts with.
func indentation(text string) string {
	return text[:len(text)-len(strings.TrimLeft(text, " \t"))]
}
