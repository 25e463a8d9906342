package bundle

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// HCL has no limits of its own. Its parser recurses for each bracket and each operator,
// and a few lines of locals or loops can make a value of any size.
const (
	maxOperators = 10_000
	maxWork      = 16 << 20 // bytes of the values that one file's expressions make
	nodeSize     = 64       // what a value counts for, beside its text
	maxExponent  = 1024     // that of a float64, which is what UDS CLI makes of a number
)

func checkNesting(f file) error {
	tokens, _ := hclsyntax.LexConfig(f.text, f.root.file, hcl.InitialPos) // the parser reports the same errors
	depth, operators := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			depth++
		case hclsyntax.TokenTemplateControl:
			depth++
			operators++ // an if or a for stays open after its braces have closed
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr,
			hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
			hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
			hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
			operators++
		default:
		}
		if depth > maxDepth || operators > maxOperators {
			return f.root.onLineOf(&token.Range).Errorf("it is past the limit of %d levels of nesting, or %d operators", maxDepth, maxOperators)
		}
	}
	return nil
}

// limitWork makes the expressions of a file fail once they have made too much. It meters
// the places where a value can be repeated: each argument, each loop, and each part of a template.
func limitWork(body *hclsyntax.Body) {
	var places []*hclsyntax.Expression
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics { // it returns only what this function does
		switch n := node.(type) {
		case *hclsyntax.Attribute:
			places = append(places, &n.Expr)
		case *hclsyntax.ForExpr:
			places = append(places, &n.CollExpr)
		case *hclsyntax.TemplateExpr:
			for i := range n.Parts {
				places = append(places, &n.Parts[i])
			}
		}
		return nil
	})

	left := budget(maxWork)
	for _, place := range places {
		*place = metered{&hclsyntax.ParenthesesExpr{Expression: *place, SrcRange: (*place).Range()}, &left}
	}
}

// A metered expression takes the size of each value that it gives off a budget.
// It poses as parentheses, so that a walk of the syntax still finds what is inside.
type metered struct {
	*hclsyntax.ParenthesesExpr
	left *budget
}

func (m metered) Value(scope *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, diags := m.Expression.Value(scope)
	if diags.HasErrors() || m.left.spend(value, 0) {
		return value, diags
	}
	return cty.DynamicVal, diags.Append(&hcl.Diagnostic{
		Severity: hcl.DiagError,
		Detail:   fmt.Sprintf("it is past the limit of %d MiB of values, %d levels, or the size of a number", maxWork>>20, maxDepth),
		Subject:  &m.SrcRange,
	})
}

// asWritten returns an argument's expression without its meter.
func asWritten(expr hcl.Expression) hclsyntax.Expression { return expr.(metered).Expression }

type budget int

// spend takes off the size of a value, and reports whether the value is within the limits.
func (b *budget) spend(value cty.Value, depth int) bool {
	*b -= nodeSize
	value, _ = value.Unmark()
	switch {
	case *b < 0 || depth > maxDepth:
		return false
	case value.IsNull() || !value.IsKnown():
	case value.Type() == cty.String:
		*b -= budget(len(value.AsString()))
	case value.Type() == cty.Number:
		exponent := value.AsBigFloat().MantExp(nil)
		return -maxExponent <= exponent && exponent <= maxExponent
	case value.CanIterateElements():
		for _, element := range value.Elements() {
			if !b.spend(element, depth+1) {
				return false
			}
		}
	}
	return *b >= 0
}
