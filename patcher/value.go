package patcher

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A value is the source text that an operation writes, with holes for tap.*.
type value struct {
	*node
	holes []hole
}

// A hole is a reference to tap.old, tap.name, tap.type or tap.env.NAME.
type hole struct {
	start, end int
	name       string // "old", "name", "type" or "env"
	env        string // the variable's value
	indent     string // of its line
	inKey      bool   // it is part of an object's key
	// sequence is set where the hole is all of a "${…}" in a quoted template, so
	// that plain text can stand in place of both.
	sequence bool
}

// parseValue takes the text at r, where syntax is, from a rule file.
func (rp *ruleParser) parseValue(syntax hclsyntax.Node, r hcl.Range) *value {
	text := rp.text[r.Start.Byte:r.End.Byte]
	v := &value{node: &node{span: span{text: text}, indent: rp.indentAt(r.Start.Byte), base: r.Start.Byte}}
	if body, ok := syntax.(*hclsyntax.Body); ok {
		v.syntax, v.isBody = body, true
	} else {
		v.expr, _ = syntax.(hcl.Expression)
	}
	v.openAll() // blocks are patched in parallel, and must find nothing left to fill in
	heredocs, _ := heredocsIn(text)
	for _, ref := range variables(syntax) {
		if ref.RootName() != "tap" {
			continue
		}
		h, at := rp.parseHole(ref)
		h.start, h.end, h.indent = at.Start.Byte-r.Start.Byte, at.End.Byte-r.Start.Byte, rp.indentAt(at.Start.Byte)
		h.sequence = strings.HasSuffix(text[:h.start], "${") && strings.HasPrefix(text[h.end:], "}") &&
			!slices.ContainsFunc(heredocs, func(doc [2]int) bool { return doc[0] < h.start && h.start < doc[1] })
		h.inKey = v.keyCovers(h.start)
		v.holes = append(v.holes, h)
	}
	slices.SortFunc(v.holes, func(a, b hole) int { return a.start - b.start })
	return v
}

func (n *node) openAll() {
	n.open()
	for _, it := range n.items {
		it.value.openAll()
	}
}

// keyCovers reports whether an offset lies in the key of an item, at any depth.
func (n *node) keyCovers(offset int) bool {
	i := sort.Search(len(n.items), func(i int) bool { return n.items[i].key.at > offset }) - 1
	return i >= 0 && (offset < n.items[i].value.at || n.items[i].value.keyCovers(offset))
}

// variables returns the references in an expression or anywhere in a body.
func variables(syntax hclsyntax.Node) []hcl.Traversal {
	var refs []hcl.Traversal
	switch syntax := syntax.(type) {
	case hclsyntax.Expression:
		refs = syntax.Variables()
	case *hclsyntax.Body:
		for _, attr := range syntax.Attributes {
			refs = append(refs, attr.Expr.Variables()...)
		}
		for _, b := range syntax.Blocks {
			refs = append(refs, variables(b.Body)...)
		}
	}
	return refs
}

// parseHole returns the hole that ref starts with, and the range that it takes up.
func (rp *ruleParser) parseHole(ref hcl.Traversal) (hole, hcl.Range) {
	h, steps := hole{name: stepName(ref, 1)}, 2
	switch variable := stepName(ref, 2); {
	case h.name == "old" || h.name == "name" || h.name == "type":
	case h.name != "env" || variable == "":
		steps = len(ref)
		rp.fail(ref.SourceRange(), "Unknown tap reference", "There are tap.old, tap.name, tap.type and tap.env.NAME.")
	default:
		steps = 3
		var isSet bool
		if rp.inputs.LookupEnv != nil {
			h.env, isSet = rp.inputs.LookupEnv(variable)
		}
		if !isSet {
			rp.fail(ref.SourceRange(), "Environment variable not set", fmt.Sprintf("This rule needs %s.", variable))
		} else if !utf8.ValidString(h.env) {
			rp.fail(ref.SourceRange(), "Unsupported text encoding", fmt.Sprintf("The value of %s is not UTF-8.", variable))
		}
	}
	return h, ref[:steps].SourceRange()
}

// stepName returns the name in the ith step of ref, written .name or ["name"].
func stepName(ref hcl.Traversal, i int) string {
	if i >= len(ref) {
		return ""
	}
	if attr, ok := ref[i].(hcl.TraverseAttr); ok {
		return attr.Name
	}
	if index, ok := ref[i].(hcl.TraverseIndex); ok && index.Key.Type() == cty.String {
		return index.Key.AsString()
	}
	return ""
}

// plainString matches a literal whose text means the same inside any other.
var plainString = regexp.MustCompile(`^"[\w./:@=+-]+"$`)

// at returns the value for the place p in t. The caller must not edit it.
func (v *value) at(t *target, p *place) (*node, error) {
	if len(v.holes) == 0 {
		return v.node, nil
	}
	var text strings.Builder
	at := 0
	for _, h := range v.holes {
		filling, err := h.filling(t, p)
		if err != nil {
			return nil, err
		}
		if h.sequence && plainString.MatchString(filling) {
			h.start, h.end, filling = h.start-len("${"), h.end+len("}"), strings.Trim(filling, `"`)
		}
		text.WriteString(v.text[at:h.start])
		text.WriteString(filling)
		if at = h.end; text.Len() > maxParsedSize {
			return nil, fail(tooLarge, "the value has grown past the limit of %d MiB.", maxParsedSize/mebibyte)
		}
	}
	text.WriteString(v.text[at:])
	n := &node{span: span{text: text.String()}, indent: v.indent, isBody: v.isBody, labels: v.labels}
	return n, checkNesting(n.text, false)
}

func (h hole) filling(t *target, p *place) (string, error) {
	switch {
	case h.name == "env":
		return quote(h.env), nil
	case h.name == "name":
		return quote(t.name), nil
	case h.name == "type":
		return quote(t.typ), nil
	case len(p.rest) > 0:
		return "", p.reached()
	case p.expr != nil:
		return p.expr.operand(h.indent), nil
	case p.exists():
		return "", fail("No old value", "tap.old stands for an expression, and the path leads to a block.")
	default:
		return "", fail("No old value", "there is no %s for tap.old to stand for. A when block can test for it.", p)
	}
}
