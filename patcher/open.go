package patcher

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// parse gives the node's text to the parser. Ranges in the diagnostics count
// from the start of that text.
func (n *node) parse() hcl.Diagnostics {
	var diags hcl.Diagnostics
	switch n.base = 0; {
	case n.json:
		n.expr, diags = json.ParseExpression([]byte(n.text), "")
	case n.isBody:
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
		n.expr, n.syntax, n.shape = nil, nil, leafShape
	}
	return diags
}

// open cuts a collection or a body into its items, and returns the node's shape.
// Text that does not parse is a leaf.
func (n *node) open() shape {
	if n.shape == unopened && n.expr == nil && n.syntax == nil {
		_ = n.parse() // which makes a leaf of what it cannot read
	}
	if n.shape != unopened {
		return n.shape
	}
	if body, ok := n.syntax.(*hclsyntax.Body); ok {
		n.shape = bodyShape
		n.cut(0, n.bodyParts(body))
		return n.shape
	}
	n.shape = leafShape
	inner := withoutParentheses(n.expr)
	bracket := inner.Range().Start.Byte - n.base
	var parts []part
	switch n.text[bracket] {
	case '[':
		elements, diags := hcl.ExprList(inner)
		if diags.HasErrors() {
			return n.shape
		}
		for _, e := range elements {
			parts = append(parts, n.exprPart(e, e))
		}
		n.shape = tupleShape
	case '{':
		pairs, diags := hcl.ExprMap(inner)
		if diags.HasErrors() {
			return n.shape
		}
		for _, pair := range pairs {
			p := n.exprPart(pair.Key, pair.Value)
			p.name, p.computed = n.keyName(pair.Key)
			parts = append(parts, p)
		}
		n.shape = objectShape
	default:
		return n.shape
	}
	n.cut(bracket, parts)
	return n.shape
}

// A part is an item as the parser reports it, with offsets into the node's text.
type part struct {
	*item
	start, valueStart, end int
}

func (n *node) exprPart(first, value hcl.Expression) part {
	r := value.Range()
	return part{&item{value: &node{expr: value}}, first.Range().Start.Byte - n.base, r.Start.Byte - n.base, r.End.Byte - n.base}
}

func (n *node) bodyParts(body *hclsyntax.Body) []part {
	parts := make([]part, 0, len(body.Attributes)+len(body.Blocks))
	for _, attr := range body.Attributes {
		p := n.exprPart(attr.Expr, attr.Expr)
		p.name, p.start = attr.Name, attr.NameRange.Start.Byte-n.base
		parts = append(parts, p)
	}
	for _, b := range body.Blocks {
		it := &item{name: b.Type, value: &node{syntax: b.Body, isBody: true, labels: b.Labels}}
		parts = append(parts, part{it, b.TypeRange.Start.Byte - n.base, b.OpenBraceRange.Start.Byte - n.base, b.CloseBraceRange.End.Byte - n.base})
	}
	slices.SortFunc(parts, func(a, b part) int { return a.start - b.start })
	return parts
}

// cut shares out the text around the parts, which the parser says nothing about.
func (n *node) cut(bracket int, parts []part) {
	s := &scanner{text: n.text, at: bracket + 1}
	s.restOfLine()
	n.head = n.slice(0, s.at)
	n.items = make([]*item, len(parts))
	indent := n.indent
	for i, p := range parts {
		n.items[i] = p.item
		lineStart := s.linesBefore(p.start)
		if lineStart > s.at {
			p.above = []span{n.slice(s.at, lineStart)}
		}
		p.indent, p.key = n.slice(lineStart, p.start), n.slice(p.start, p.valueStart)
		if n.text[lineStart-1] == '\n' {
			indent = indentation(p.indent.text)
		}

		v := p.value
		v.span, v.base = n.slice(p.valueStart, p.end), n.base+p.valueStart
		v.doc, v.json, v.role, v.indent = n.doc, n.json, n.roleOf(p.name), indent

		for s.at = p.end; ; {
			if s.blanks(); !s.lineEnd() {
				break
			}
		}
		if s.next(",") {
			p.gap, p.comma = n.slice(p.end, s.at), n.slice(s.at, s.at+1)
			s.at++
		} else {
			s.at = p.end
		}
		end := s.at
		s.restOfLine()
		p.trail = n.slice(end, s.at)
	}
	n.tail = []span{n.slice(s.at, len(n.text))}
}

// restOfLine moves to the next line if only blanks and comments are in the way.
func (s *scanner) restOfLine() bool {
	start := s.at
	if s.blanks(); s.lineEnd() {
		return true
	}
	s.at = start
	return false
}

// linesBefore returns where the whole lines of blanks and comments end that lie
// between the current position and limit.
func (s *scanner) linesBefore(limit int) int {
	ahead := scanner{text: s.text[:limit], at: s.at}
	for more := true; more; {
		more = ahead.restOfLine()
	}
	return ahead.at
}

// keyName returns the name that an object's key stands for, or else its expression.
func (n *node) keyName(key hcl.Expression) (name, computed string) {
	r := key.Range()
	text := n.text[r.Start.Byte-n.base : r.End.Byte-n.base]
	native, isNative := key.(*hclsyntax.ObjectConsKeyExpr)
	if !isNative {
		if v, _ := key.Value(nil); n.role == references || n.role == verbatim || !hasTemplate(v.AsString()) {
			return v.AsString(), ""
		}
		text = nativeLeaf(text, n.role)
	}
	var v cty.Value
	switch {
	case !isNative:
		v, _ = expression(text).scalar()
	case isIdentifier(text) || n.role == references && !strings.ContainsAny(text, `"(`):
		return text, "" // among references also a dotted name, as in providers
	default:
		v, _ = constant(native.Wrapped)
	}
	if name, ok := asText(v); ok {
		return name, ""
	}
	return "", text
}

func hasTemplate(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "%{")
}

func withoutParentheses(e hcl.Expression) hcl.Expression {
	for {
		p, ok := e.(*hclsyntax.ParenthesesExpr)
		if !ok {
			return e
		}
		e = p.Expression
	}
}
