package patcher

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// An answer is what the text alone can tell. They are ordered, so that min is
// "and" and max is "or".
type answer uint8

const (
	no answer = iota
	undecided
	yes
)

func answerOf(b bool) answer {
	if b {
		return yes
	}
	return no
}

// constant evaluates a string, number, bool or null that is written out. It
// evaluates nothing else, so its cost is bounded by the length of the text.
func constant(e hcl.Expression) (cty.Value, bool) {
	switch e := withoutParentheses(e).(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val, true
	case *hclsyntax.TemplateWrapExpr:
		return constant(e.Wrapped)
	case *hclsyntax.UnaryOpExpr:
		if v, ok := constant(e.Val); ok && e.Op == hclsyntax.OpNegate && v.Type() == cty.Number {
			return v.Negate(), true
		}
	case *hclsyntax.TemplateExpr:
		var whole strings.Builder
		for _, part := range e.Parts {
			v, _ := constant(part)
			text, ok := asText(v)
			if !ok {
				return cty.DynamicVal, false
			}
			whole.WriteString(text)
		}
		return cty.StringVal(whole.String()), true
	}
	return cty.DynamicVal, false
}

// asText spells a string, number or bool as the engine would.
func asText(v cty.Value) (string, bool) {
	const longest = 1024 // binary digits; 1e999999999 is a valid number
	switch v.Type() {
	case cty.String:
		return v.AsString(), true
	case cty.Bool:
		return strconv.FormatBool(v.True()), true
	case cty.Number:
		if f := v.AsBigFloat(); max(f.MantExp(nil), -f.MantExp(nil)) < longest {
			return f.Text('f', -1), true
		}
	}
	return "", false
}

// scalar returns the value of a leaf that is written out.
func (n *node) scalar() (cty.Value, bool) {
	switch {
	case !n.is(leafShape) || n.expr == nil:
		return cty.DynamicVal, false
	case n.json:
		return expression(n.native()).scalar()
	default:
		return constant(n.expr)
	}
}

// isOpaque reports whether only the engine can tell what n holds.
func (n *node) isOpaque() bool {
	_, known := n.scalar()
	return n.is(leafShape) && !known
}

func (n *node) isNull() bool {
	v, known := n.scalar()
	return known && v.IsNull()
}

// spelling is the same for references that differ in spacing or in the quotes
// that old configurations put around them.
func (n *node) spelling() string {
	text := n.native()
	if v, ok := n.scalar(); ok && v.Type() == cty.String {
		text = v.AsString()
	}
	return strings.Join(strings.Fields(text), "")
}

// equal compares as RFC 6902 does: numbers by value, objects in any order.
func equal(a, b element) answer {
	if !a.exists() || !b.exists() {
		return no
	}
	if a.expr.isOpaque() || b.expr.isOpaque() || a.expr.hasComputedKey() || b.expr.hasComputedKey() {
		return equalOpaque(a.expr, b.expr)
	}
	inA, inB := a.container(), b.container()
	if inA == nil || inB == nil {
		x, _ := a.expr.scalar()
		y, _ := b.expr.scalar()
		if x.Type() == cty.Number && y.Type() == cty.Number {
			return answerOf(x.AsBigFloat().Cmp(y.AsBigFloat()) == 0)
		}
		return answerOf(inA == nil && inB == nil && x.RawEquals(y))
	}
	keys := inA.keys()
	result := answerOf(inA.isList() == inB.isList() && len(keys) == len(inB.keys()))
	for i := 0; i < len(keys) && result != no; i++ {
		result = min(result, equal(inA.get(keys[i]), inB.get(keys[i])))
	}
	return result
}

func equalOpaque(a, b *node) answer {
	switch {
	case a == nil || b == nil:
		return undecided
	case a.role == references && a.is(leafShape):
		return answerOf(a.spelling() == b.spelling())
	case a.native() == b.native():
		return yes
	default:
		return undecided
	}
}
