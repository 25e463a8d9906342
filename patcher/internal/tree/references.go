package tree

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A Reference is the names by which an expression reaches outside itself, without
// the indexes between them: module.a[count.index].b is {"module", "a", "b"}.
type Reference []string

// References returns those anywhere in n.
func (n *Node) References() []Reference {
	if n.IsLeaf() && n.json {
		return Expression(n.Native()).References()
	}
	if syntax, ok := n.expr.(hclsyntax.Expression); ok && n.IsLeaf() {
		return referencesIn(syntax)
	}
	var refs []Reference
	for _, it := range n.items {
		if n.json && it.Name == "//" {
			continue // a comment
		}
		if it.computed != nil {
			refs = append(refs, Expression(it.computed.expr).References()...)
		}
		refs = append(refs, it.Value.References()...)
	}
	return refs
}

func referencesIn(expr hclsyntax.Expression) []Reference {
	// Variables leaves out the names that for expressions bind.
	free := map[int]bool{}
	for _, variable := range expr.Variables() {
		free[variable.SourceRange().Start.Byte] = true
	}
	var refs []Reference
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		// An outer expression comes first, and has the longest reference.
		if start := node.Range().Start.Byte; free[start] {
			if ref := referenceOf(node); len(ref) > 0 {
				refs = append(refs, ref)
				delete(free, start)
			}
		}
		return nil
	})
	return refs
}

// referenceOf returns nil for an expression that is no reference.
func referenceOf(node hclsyntax.Node) Reference {
	switch e := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return append(Reference{e.Traversal.RootName(), StepName(e.Traversal, 1)}, attributeNames(e.Traversal[min(2, len(e.Traversal)):])...)
	case *hclsyntax.IndexExpr:
		return referenceOf(e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		return extended(referenceOf(e.Source), e.Traversal)
	case *hclsyntax.SplatExpr:
		if each, ok := e.Each.(*hclsyntax.RelativeTraversalExpr); ok {
			return extended(referenceOf(e.Source), each.Traversal)
		}
		return referenceOf(e.Source)
	default:
		return nil
	}
}

func extended(ref Reference, steps hcl.Traversal) Reference {
	if ref == nil {
		return nil
	}
	return slices.Concat(ref, attributeNames(steps))
}

func attributeNames(steps hcl.Traversal) []string {
	var names []string
	for _, step := range steps {
		if attr, ok := step.(hcl.TraverseAttr); ok {
			names = append(names, attr.Name)
		}
	}
	return names
}

// StepName returns the name in the ith step of ref, written .name or ["name"], or "".
func StepName(ref hcl.Traversal, i int) string {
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
