package patcher

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// native returns an expression's text in native syntax.
func (n *node) native() string {
	if !n.json {
		return n.source()
	}
	if n.is(leafShape) {
		return nativeLeaf(n.text, n.role)
	}
	parts := make([]string, len(n.items))
	for i, it := range n.items {
		parts[i] = it.value.native()
		switch {
		case n.shape == tupleShape:
		case it.computed != "":
			parts[i] = "(" + it.computed + ") = " + parts[i]
		case n.role == references:
			parts[i] = it.name + " = " + parts[i]
		default:
			parts[i] = objectKey(it.name) + " = " + parts[i]
		}
	}
	if n.shape == tupleShape {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return inlineObject(parts)
}

func inlineObject(entries []string) string {
	if len(entries) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}

func nativeLeaf(text string, r role) string {
	var value string
	switch {
	case !strings.HasPrefix(text, `"`) || json.Unmarshal([]byte(text), &value) != nil:
		return text
	case r == references:
		return value
	case r == verbatim || !hasTemplate(value):
		return quote(value)
	default:
		return quoteTemplate(value)
	}
}

// quoteTemplate writes a bare template, as JSON holds it, in quotes. The text
// between its sequences needs escapes there; the sequences must have none.
func quoteTemplate(template string) string {
	if inner, ok := strings.CutPrefix(template, "${"); ok {
		s := scanner{text: inner}
		if s.code('}'); !s.more() && !s.unclosed && !strings.ContainsAny(inner, "~#\n") && !strings.Contains(inner, "//") {
			return strings.TrimSpace(inner[:len(inner)-1])
		}
	}
	tokens, _ := hclsyntax.LexTemplate([]byte(template), "", hcl.InitialPos)
	escapes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	var out strings.Builder
	depth, at := 0, 0
	for _, t := range tokens {
		text := template[at:t.Range.End.Byte]
		switch at = t.Range.End.Byte; {
		case t.Type == hclsyntax.TokenTemplateInterp || t.Type == hclsyntax.TokenTemplateControl:
			depth++
		case t.Type == hclsyntax.TokenTemplateSeqEnd:
			depth--
		case depth == 0:
			text = escapes.Replace(text)
		}
		out.WriteString(text)
	}
	return `"` + out.String() + `"`
}

// asJSON returns the JSON that the engine reads, in role r, as it reads n.
func (n *node) asJSON(r role) string {
	if n.json {
		if n.role == r {
			return n.source()
		}
		return expression(n.native()).asJSON(r)
	}
	var parts []string
	switch n.open() {
	case tupleShape:
		for _, it := range n.items {
			parts = append(parts, it.value.asJSON(r))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case objectShape:
		for _, it := range n.items {
			key := jsonText(it.name, r)
			if it.computed != "" {
				key = jsonExpression(it.computed, r)
			}
			parts = append(parts, key+": "+it.value.asJSON(r.child(it.name)))
		}
	case bodyShape:
		parts = n.jsonProperties(r)
	default:
		return n.jsonLeaf(r)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// jsonProperties converts a body's items. Blocks of one type become an array.
func (n *node) jsonProperties(r role) []string {
	var names []string
	values := map[string][]string{}
	for _, it := range n.items {
		if !slices.Contains(names, it.name) {
			names = append(names, it.name)
		}
		values[it.name] = append(values[it.name], it.value.labelledJSON(r.child(it.name)))
	}
	for i, name := range names {
		value := strings.Join(values[name], ", ")
		if len(values[name]) > 1 {
			value = "[" + value + "]"
		}
		names[i] = jsonString(name) + ": " + value
	}
	return names
}

// labelledJSON is asJSON with one enclosing object for each label of a block.
func (n *node) labelledJSON(r role) string {
	var before, after string
	for _, label := range n.labels {
		before, after, r = before+"{"+jsonString(label)+": ", after+"}", r.child(label)
	}
	return before + n.asJSON(r) + after
}

func (n *node) jsonLeaf(r role) string {
	v, known := n.scalar()
	switch {
	case known && v.Type() == cty.String:
		return jsonText(v.AsString(), r)
	case known && json.Valid([]byte(n.text)):
		return n.text
	}
	if text, ok := asText(v); ok {
		return text // such as 007 or (1)
	}
	return jsonExpression(n.text, r)
}

func jsonExpression(text string, r role) string {
	if r == references {
		return jsonString(text)
	}
	return jsonString("${" + enclosed(text, false) + "}")
}

// jsonText writes a string that the engine takes as text in role r.
func jsonText(text string, r role) string {
	if r != references && r != verbatim {
		text = escapeTemplates.Replace(text)
	}
	return jsonString(text)
}

var escapeTemplates = strings.NewReplacer("${", "$${", "%{", "%%{")

func jsonString(text string) string {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}
