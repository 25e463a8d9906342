package tree

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Constant evaluates a string, number, bool or null that is written out. It
// evaluates nothing else, so its cost is bounded by the length of the text.
func Constant(e hcl.Expression) (cty.Value, bool) {
	switch e := withoutParentheses(e).(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val, true
	case *hclsyntax.TemplateWrapExpr:
		return Constant(e.Wrapped)
	case *hclsyntax.UnaryOpExpr:
		if v, ok := Constant(e.Val); ok && e.Op == hclsyntax.OpNegate && v.Type() == cty.Number {
			return v.Negate(), true
		}
	case *hclsyntax.TemplateExpr:
		var whole strings.Builder
		for _, part := range e.Parts {
			piece, ok := constantText(part)
			if !ok {
				return cty.DynamicVal, false
			}
			whole.WriteString(piece)
		}
		return cty.StringVal(whole.String()), true
	}
	return cty.DynamicVal, false
}

func constantText(e hcl.Expression) (string, bool) {
	v, _ := Constant(e)
	return AsText(v)
}

// AsText spells a string, number or bool as the engine would.
func AsText(v cty.Value) (string, bool) {
	const longest = 1024 // binary digits; 1e999999999 is a valid number
	switch v.Type() {
	case cty.String:
		return v.AsString(), true
	case cty.Bool:
		return strconv.FormatBool(v.True()), true
	case cty.Number:
		f := v.AsBigFloat()
		if exponent := f.MantExp(nil); -longest < exponent && exponent < longest {
			return f.Text('f', -1), true
		}
	}
	return "", false
}

// syntaxOfLeaf returns a leaf as an expression in native syntax, or nil.
func (n *Node) syntaxOfLeaf() hcl.Expression {
	switch {
	case !n.IsLeaf() || n.expr == nil:
		return nil
	case n.json:
		return Expression(n.Native()).syntaxOfLeaf()
	default:
		return withoutParentheses(n.expr)
	}
}

// scalar returns the value of a leaf that is written out.
func (n *Node) scalar() (cty.Value, bool) { return Constant(n.syntaxOfLeaf()) }

// Text spells a string, number or bool that is written out.
func (n *Node) Text() (string, bool) { return constantText(n.syntaxOfLeaf()) }

// IsOpaque reports whether only the engine can tell what n holds.
func (n *Node) IsOpaque() bool {
	_, known := n.scalar()
	return n.IsLeaf() && !known
}

// IsNull reports whether n is a null that is written out.
func (n *Node) IsNull() bool {
	v, known := n.scalar()
	return known && v.IsNull()
}

// needsEngine reports whether any part of n is opaque.
func (n *Node) needsEngine() bool {
	if n.IsOpaque() || n.HasComputedKey() {
		return true
	}
	return slices.ContainsFunc(n.items, func(it *Item) bool { return it.Value.needsEngine() })
}

// IsData reports whether n can be written as plain JSON: every part of it is written out, and
// no object in it repeats a key.
func (n *Node) IsData() bool {
	if n.IsLeaf() {
		_, isText := n.Text()
		return isText || n.IsNull() && n.text == "null"
	}
	if !n.IsObject() && !n.IsTuple() {
		return false
	}
	for _, it := range n.items {
		if n.shape == objectShape && n.find(it.Name) != it || !it.Value.IsData() {
			return false
		}
	}
	return true
}

// IsSurelyList reports whether n is of a form that yields a tuple.
func (n *Node) IsSurelyList() bool {
	loop, isLoop := n.syntaxOfLeaf().(*hclsyntax.ForExpr)
	return n.IsTuple() || isLoop && loop.KeyExpr == nil
}

// IsSurelyObject reports whether n is of a form that yields an object or a map.
func (n *Node) IsSurelyObject() bool {
	switch e := n.syntaxOfLeaf().(type) {
	case *hclsyntax.ForExpr:
		return e.KeyExpr != nil
	case *hclsyntax.FunctionCallExpr:
		return e.Name == "merge" || e.Name == "tomap" || e.Name == "zipmap"
	default:
		return n.IsObject()
	}
}

// MayHideObject reports whether n is opaque, and of a form that can yield an object.
func (n *Node) MayHideObject() bool {
	switch n.syntaxOfLeaf().(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.SplatExpr:
		return false
	default:
		return n.IsOpaque() && !n.IsSurelyList()
	}
}

// Spelling returns the text of a reference in a form that can be compared. It has no spaces,
// and none of the quotes that old configurations put around references.
func (n *Node) Spelling() string {
	spelt := n.Native()
	if v, ok := n.scalar(); ok && v.Type() == cty.String {
		spelt = v.AsString()
	}
	return strings.Join(strings.Fields(spelt), "")
}

// WithoutNulls returns n less the null entries of an object and of the objects in
// it. Lists are values like any other, and keep theirs.
func (n *Node) WithoutNulls() *Node {
	if !n.IsObject() {
		return n
	}
	copied := n.Detached()
	copied.removeNulls(&Editor{Growth: &Growth{Total: new(atomic.Int64)}})
	return copied
}

func (n *Node) removeNulls(e *Editor) {
	if !n.IsObject() {
		return
	}
	for i, it := range slices.Backward(n.items) {
		it.Value.removeNulls(e)
		if it.Value.IsNull() {
			e.removeItem(n, i)
		}
	}
}
