package tree

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// Native returns an expression's text in native syntax.
func (n *Node) Native() string {
	if !n.json {
		return n.Source()
	}
	if n.IsLeaf() {
		return nativeLeaf(n.text, n.role)
	}
	parts := make([]string, len(n.items))
	for i, it := range n.items {
		parts[i] = n.nativeKey(it) + it.Value.Native()
	}
	switch {
	case n.shape == tupleShape:
		return "[" + strings.Join(parts, ", ") + "]"
	case len(parts) == 0:
		return "{}"
	default:
		return "{ " + strings.Join(parts, ", ") + " }"
	}
}

// nativeKey writes what precedes an item's value.
func (n *Node) nativeKey(it *Item) string {
	switch {
	case n.shape == tupleShape:
		return ""
	case it.computed != nil:
		return "(" + it.computed.native() + ") = "
	case n.role == references:
		return it.Name + " = "
	default:
		return text.ObjectKey(it.Name) + " = "
	}
}

func nativeLeaf(source string, r role) string {
	if !strings.HasPrefix(source, `"`) {
		return source
	}
	var value string
	if err := json.Unmarshal([]byte(source), &value); err != nil {
		return source
	}
	switch {
	case r == references:
		return value
	case r == verbatim || !hasTemplate(value):
		return text.Quote(value)
	default:
		return quoteTemplate(value)
	}
}

// quoteTemplate writes a bare template, as JSON holds it, in quotes. The text
// between its sequences needs escapes there; the sequences must have none.
func quoteTemplate(template string) string {
	// A template that is just "${x}" becomes x, unless it has a ~, a line break or a comment.
	if text.IsBracketed(template, "${", '}') && !strings.ContainsAny(template, "~#\n") && !strings.Contains(template, "//") {
		return strings.TrimSpace(template[len("${") : len(template)-len("}")])
	}

	tokens, _ := hclsyntax.LexTemplate([]byte(template), "", hcl.InitialPos)
	escapes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	var out strings.Builder
	depth, at := 0, 0
	for _, t := range tokens {
		piece := template[at:t.Range.End.Byte]
		at = t.Range.End.Byte
		switch {
		case t.Type == hclsyntax.TokenTemplateInterp || t.Type == hclsyntax.TokenTemplateControl:
			depth++
		case t.Type == hclsyntax.TokenTemplateSeqEnd:
			depth--
		case depth == 0:
			piece = escapes.Replace(piece)
		}
		out.WriteString(piece)
	}
	return `"` + out.String() + `"`
}

// Argument returns n as an expression that can stand between commas, on a line
// with the given indentation.
func (n *Node) Argument(indent string) string {
	return text.Reindent(text.Enclosed(n.Native(), false), n.indent, indent, "\n")
}

// Operand is like [Node.Argument], and also binds tighter than any operator or index.
func (n *Node) Operand(indent string) string {
	argument := n.Argument(indent)
	if text.IsBracketed(argument, "[", ']') {
		return argument // a list, which may be long, need not be parsed
	}
	if n.json || argument != n.text && n.IsLeaf() {
		n = Expression(argument)
	}
	n.open()
	switch n.expr.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.SplatExpr:
		return "(" + argument + ")"
	default:
		return argument
	}
}

// JSON returns the value of a node for which [Node.IsData] holds.
func (n *Node) JSON() string { return n.asJSON(verbatim) }

// asJSON returns the JSON that the engine reads, in role r, as it reads n.
func (n *Node) asJSON(r role) string {
	if n.json && n.role == r {
		return n.Source()
	}
	if n.json {
		return Expression(n.Native()).asJSON(r)
	}

	n.open()
	var parts []string
	switch n.shape {
	case tupleShape:
		for _, it := range n.items {
			parts = append(parts, it.Value.asJSON(r))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case objectShape:
		for _, it := range n.items {
			key := jsonText(it.Name, r)
			if it.computed != nil {
				key = jsonExpression(it.computed.native(), r)
			}
			parts = append(parts, key+": "+it.Value.asJSON(r.child(it.Name)))
		}
	case bodyShape:
		parts = n.jsonProperties(r)
	default:
		return n.jsonLeaf(r)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// jsonProperties converts a body's items. Blocks of one type become an array.
func (n *Node) jsonProperties(r role) []string {
	var names distinct
	values := map[string][]string{}
	for _, it := range n.items {
		names.add(it.Name)
		values[it.Name] = append(values[it.Name], it.Value.labelledJSON(r.child(it.Name)))
	}
	properties := make([]string, len(names.list))
	for i, name := range names.list {
		value := strings.Join(values[name], ", ")
		if len(values[name]) > 1 {
			value = "[" + value + "]"
		}
		properties[i] = text.QuoteJSON(name) + ": " + value
	}
	return properties
}

// labelledJSON is asJSON with one enclosing object for each label of a block.
func (n *Node) labelledJSON(r role) string {
	var openers strings.Builder
	for _, label := range n.Labels {
		openers.WriteString("{" + text.QuoteJSON(label) + ": ")
		r = r.child(label)
	}
	return openers.String() + n.asJSON(r) + strings.Repeat("}", len(n.Labels))
}

func (n *Node) jsonLeaf(r role) string {
	v, known := n.scalar()
	switch {
	case known && v.Type() == cty.String:
		return jsonText(v.AsString(), r)
	case known && json.Valid([]byte(n.text)):
		return n.text
	}
	if spelt, ok := AsText(v); ok {
		return spelt // such as 007 or (1)
	}
	return jsonExpression(n.text, r)
}

func jsonExpression(source string, r role) string {
	if r == references {
		return text.QuoteJSON(source)
	}
	return text.QuoteJSON("${" + text.Enclosed(source, false) + "}")
}

// jsonText writes a string that the engine takes as text in role r.
func jsonText(s string, r role) string {
	if r.isEvaluated() {
		s = escapeTemplates.Replace(s)
	}
	return text.QuoteJSON(s)
}

var escapeTemplates = strings.NewReplacer("${", "$${", "%{", "%%{")
