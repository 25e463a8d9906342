package tree

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// Parse gives the node's text to the parser. Ranges in the diagnostics count from
// the start of that text. A node that does not parse becomes a leaf.
func (n *Node) Parse() hcl.Diagnostics {
	var diags hcl.Diagnostics
	n.base = 0
	switch {
	case n.json:
		n.expr, diags = json.ParseExpression([]byte(n.text), "")
	case n.IsBody:
		// The parser takes only whole files. A one-letter block type in front makes a file of the
		// body, and starting at offset -1 keeps the body's offsets as they are.
		var file *hcl.File
		file, diags = hclsyntax.ParseConfig([]byte("_"+n.text), "", hcl.Pos{Byte: -1, Line: 1})
		if top, ok := file.Body.(*hclsyntax.Body); ok && len(top.Blocks) > 0 {
			n.syntax = top.Blocks[0].Body
		}
	default:
		// The line end closes a heredoc.
		n.expr, diags = hclsyntax.ParseExpression([]byte(n.text+"\n"), "", hcl.InitialPos)
	}
	if diags.HasErrors() {
		n.expr = nil
		n.syntax = nil
		n.shape = leafShape
	}
	return diags
}

// open cuts a collection or a body into its items, and returns the node's shape.
func (n *Node) open() shape {
	if n.shape == unopened && n.expr == nil && n.syntax == nil {
		_ = n.Parse() // Text that does not parse is reported when its block is verified.
	}
	switch {
	case n.shape != unopened:
	case n.syntax != nil:
		n.shape = bodyShape
		n.cut(0, n.bodyParts())
	default:
		n.openExpression()
	}
	return n.shape
}

func (n *Node) openAll() {
	for _, it := range n.Items() {
		it.Value.openAll()
	}
}

func (n *Node) openExpression() {
	n.shape = leafShape
	inner := withoutParentheses(n.expr)
	bracket := inner.Range().Start.Byte - n.base
	var parts []part
	switch n.text[bracket] {
	case '[':
		elements, diags := hcl.ExprList(inner)
		if diags.HasErrors() {
			return
		}
		for _, e := range elements {
			parts = append(parts, n.exprPart(e, e))
		}
		n.shape = tupleShape
	case '{':
		pairs, diags := hcl.ExprMap(inner)
		if diags.HasErrors() {
			return
		}
		for _, pair := range pairs {
			p := n.exprPart(pair.Key, pair.Value)
			p.Name, p.computed = n.readKey(pair.Key)
			parts = append(parts, p)
		}
		n.shape = objectShape
	default:
		return
	}
	n.cut(bracket, parts)
}

// A part is an item as the parser reports it, with offsets into the node's text.
type part struct {
	*Item
	start, valueStart, end int
}

func (n *Node) exprPart(first, value hcl.Expression) part {
	r := value.Range()
	return part{
		Item:       &Item{Value: &Node{expr: value}},
		start:      first.Range().Start.Byte - n.base,
		valueStart: r.Start.Byte - n.base,
		end:        r.End.Byte - n.base,
	}
}

func (n *Node) bodyParts() []part {
	parts := make([]part, 0, len(n.syntax.Attributes)+len(n.syntax.Blocks))
	for _, attr := range n.syntax.Attributes {
		p := n.exprPart(attr.Expr, attr.Expr)
		p.Name = attr.Name
		p.start = attr.NameRange.Start.Byte - n.base
		parts = append(parts, p)
	}
	for _, b := range n.syntax.Blocks {
		parts = append(parts, part{
			Item:       &Item{Name: b.Type, Value: &Node{syntax: b.Body, IsBody: true, Labels: b.Labels}},
			start:      b.TypeRange.Start.Byte - n.base,
			valueStart: b.OpenBraceRange.Start.Byte - n.base,
			end:        b.CloseBraceRange.End.Byte - n.base,
		})
	}
	slices.SortFunc(parts, func(a, b part) int { return a.start - b.start })
	return parts
}

// cut assigns the text between the parts, such as comments and commas, to the items. The
// parser does not report that text.
func (n *Node) cut(bracket int, parts []part) {
	s := &text.Scanner{Text: n.text, At: bracket + 1}
	s.SkipRestOfLine()
	n.head = n.slice(0, s.At)

	n.items = make([]*Item, len(parts))
	indent := n.indent
	for i, p := range parts {
		n.items[i] = p.Item
		above := text.Scanner{Text: n.text[:p.start], At: s.At}
		above.SkipEmptyLines()
		if above.At > s.At {
			p.above = &filler{span: n.slice(s.At, above.At)}
		}
		p.indent = n.slice(above.At, p.start)
		p.key = n.slice(p.start, p.valueStart)
		if n.text[above.At-1] == '\n' {
			indent = text.Indentation(p.indent.text)
		}

		v := p.Value
		v.span = n.slice(p.valueStart, p.end)
		v.base = n.base + p.valueStart
		v.doc = n.doc
		v.json = n.json
		v.role = n.roleOf(p.Name)
		v.indent = indent

		s.At = n.cutAfterValue(p)
	}
	n.tail = &filler{span: n.slice(s.At, len(n.text))}
	n.buildIndex()
}

// cutAfterValue gives a part its comma and the rest of its line, and returns where they end.
func (n *Node) cutAfterValue(p part) int {
	s := text.Scanner{Text: n.text, At: p.end}
	s.SkipEmptyLines()
	s.SkipBlanks()
	if s.Sees(",") {
		p.gap = n.slice(p.end, s.At)
		p.comma = n.slice(s.At, s.At+1)
		s.At++
	} else {
		s.At = p.end
	}
	trailStart := s.At
	s.SkipRestOfLine()
	p.trail = n.slice(trailStart, s.At)
	return s.At
}

// readKey returns the name that an object's key stands for, if the text tells.
func (n *Node) readKey(key hcl.Expression) (string, *computedKey) {
	r := key.Range()
	written := n.text[r.Start.Byte-n.base : r.End.Byte-n.base]

	if native, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		// Among references a key may be a dotted name, as in providers.
		if text.IsIdentifier(written) || n.role == references && !strings.ContainsAny(written, `"(`) {
			return written, nil
		}
		if name, ok := constantText(native.Wrapped); ok {
			return name, nil
		}
		return "", newComputedKey(written, len(written))
	}

	if v, _ := key.Value(nil); !n.IsEvaluated() || !hasTemplate(v.AsString()) {
		return v.AsString(), nil
	}
	expr := nativeLeaf(written, n.role)
	if name, ok := Expression(expr).Text(); ok {
		return name, nil
	}
	return "", newComputedKey(expr, len(written))
}

func hasTemplate(s string) bool { return strings.Contains(s, "${") || strings.Contains(s, "%{") }

func withoutParentheses(e hcl.Expression) hcl.Expression {
	for {
		p, ok := e.(*hclsyntax.ParenthesesExpr)
		if !ok {
			return e
		}
		e = p.Expression
	}
}
