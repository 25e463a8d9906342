package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var labelCounts = map[string]int{
	"resource": 2, "data": 2, "ephemeral": 2,
	"provider": 1, "module": 1, "variable": 1, "output": 1, "check": 1,
	"locals": 0, "terraform": 0, "import": 0, "moved": 0, "removed": 0,
}

// LabelCount returns how many labels a kind of top-level block has. Kinds that
// it does not know are left out of an outline.
func LabelCount(kind string) (count int, known bool) {
	count, known = labelCounts[kind]
	return count, known
}

// A Document is a configuration file and the places of its top-level blocks. A block is parsed
// only when a rule matches it. So time and memory depend on what is patched, and the blocks of
// one large file can be patched in parallel.
type Document struct {
	File
	EOL        string // the line end of its first line
	IsOverride bool
	Blocks     []*Block // in the order of the text, with the data blocks inside check blocks

	text string
}

// A Block is one top-level block, not yet parsed.
type Block struct {
	Doc    *Document
	Kind   string // such as "resource"
	Labels []string
	Extent        // of the body, with its braces
	Line   int    // on which the body starts
	Indent string // of that line

	lines  Extent  // in native syntax: from the header to the end of the last line
	member *member // in JSON: the property or element that the body is
}

// Outline finds the blocks of a file.
func Outline(f File) (*Document, hcl.Diagnostics) {
	stem := f.Stem()
	d := &Document{File: f, EOL: "\n", IsOverride: stem == "override" || strings.HasSuffix(stem, "_override"), text: string(f.Text)}
	if line := firstLine(d.text); strings.HasPrefix(d.text[len(line):], "\r\n") {
		d.EOL = "\r\n"
	}

	find := d.findNative
	if f.IsJSON() {
		find = d.findJSON
	}
	if diags := find(); diags != nil {
		return nil, diags
	}
	slices.SortFunc(d.Blocks, func(a, b *Block) int { return a.Start - b.Start })
	d.numberLines()
	return d, nil
}

func (d *Document) numberLines() {
	line, lineStart, counted := 1, 0, 0
	for _, b := range d.Blocks {
		passed := d.text[counted:b.Start]
		if i := strings.LastIndexByte(passed, '\n'); i >= 0 {
			lineStart = counted + i + 1
		}
		line += strings.Count(passed, "\n")
		counted = b.Start

		b.Line = line
		b.Indent = Indentation(d.text[lineStart:])
	}
}

func (d *Document) findNative() hcl.Diagnostics {
	if diags := d.checkEncoding(); diags != nil {
		return diags
	}
	s := &Scanner{Text: d.text}
	if s.Sees(ByteOrderMark) {
		s.At = len(ByteOrderMark)
	}
	for s.more() {
		start := s.At
		b, ok := d.readStatement(s)
		if !ok {
			return d.syntaxError(start)
		}
		if b != nil && b.Kind == "check" {
			d.findInCheck(b)
		}
	}
	return nil
}

// findInCheck finds the data block that a check block may hold. It ignores anything else, and
// leaves mistakes there for the engine to report.
func (d *Document) findInCheck(check *Block) {
	s := &Scanner{Text: d.text[:check.End-1], At: check.Start + 1}
	for s.more() {
		_, ok := d.readStatement(s)
		if !ok {
			s.statement()
		}
	}
}

// readStatement reads an empty line, or a block that it records and returns.
// ok is false for anything else.
func (d *Document) readStatement(s *Scanner) (b *Block, ok bool) {
	lineStart := s.At
	s.SkipBlanks()
	if s.atLineEnd() || !s.more() {
		s.skipLineEnd()
		return nil, !s.unclosed
	}

	b = &Block{Doc: d, Kind: s.name()}
	s.SkipBlanks()
	for !s.Sees("{") {
		label, ok := s.label()
		if !ok {
			return nil, false
		}
		b.Labels = append(b.Labels, label)
		s.SkipBlanks()
	}

	b.Start = s.At
	s.At++
	s.nested(func() { s.code('}') })
	b.End = s.At

	s.SkipBlanks()
	if b.Kind == "" || s.unclosed || s.more() && !s.atLineEnd() {
		return nil, false
	}
	s.skipLineEnd()
	b.lines = Extent{lineStart, s.At}

	if count, known := labelCounts[b.Kind]; known && count == len(b.Labels) {
		d.Blocks = append(d.Blocks, b)
	}
	return b, true
}

// label reads a block label, bare or quoted.
func (s *Scanner) label() (string, bool) {
	if !s.Sees(`"`) {
		name := s.name()
		return name, name != ""
	}
	start := s.At
	s.At++
	s.quoted()
	if s.unclosed {
		return "", false
	}

	quoted := s.Text[start:s.At]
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

// syntaxError lets the parser explain why no block starts at an offset. It is
// given only a sample, since the rest of the file may be of any size.
func (d *Document) syntaxError(offset int) hcl.Diagnostics {
	if diags := d.Check(); diags != nil {
		return diags
	}
	const sample = 256 << 10
	end := min(offset+sample, len(d.Text))
	file, diags := hclsyntax.ParseConfig(d.Text[offset:end], d.Name, d.position(offset))
	if !diags.HasErrors() {
		// HCL takes some broken characters for letters, and then sees a block where there is none.
		attributes, _ := file.Body.JustAttributes()
		if encoding := d.checkUTF8(); encoding != nil && len(attributes) == 0 {
			return encoding
		}
		return d.ErrorAt(offset, "Block expected", "Only blocks can stand at the top level of a configuration file.")
	}
	if end < len(d.Text) && diags[0].Subject.End.Byte > end-sample/2 {
		// The parser may have stumbled over the end of the sample.
		return d.ErrorAt(offset, "Invalid block", "The block that starts here has a bracket, string or comment that does not end.")
	}
	return diags[:1]
}

// Body returns the block's text from its opening to its closing brace.
func (b *Block) Body() string { return b.Doc.text[b.Start:b.End] }

// Where names the block's file and line.
func (b *Block) Where() string { return fmt.Sprintf("%s:%d", b.Doc.Name, b.Line) }
