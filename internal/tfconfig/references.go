package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
)

// A walk follows an argument's references through variables, locals and outputs to the resources that change.
//
// References do not say which part of a value is used. A local that maps each
// package to its source and its password refers to the password for every use
// of it. So what is reached through such a value is only nearby.
type walk struct {
	*Plan
	seen            map[visit]bool
	inValue, nearby []*tfjson.ResourceChange
}

type visit struct {
	address string
	whole   bool
}

func (p *Plan) walkFrom(resource Address, name string) *walk {
	block := p.resource(resource)
	w := &walk{Plan: p, seen: map[visit]bool{}}
	w.follow(resource.Calls, references(block.Expressions[name]), block.ForEachExpression, true)
	return w
}

func references(e *tfjson.Expression) []string {
	if e == nil || e.ExpressionData == nil {
		return nil
	}
	return e.References
}

// usedWhole reports whether all that an expression refers to goes into any use of it.
func usedWhole(expr hcl.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.ScopeTraversalExpr:
		return true
	}
	return false
}

// follow walks the references that a block makes in a module. whole is whether each is sure to go into the argument.
func (w *walk) follow(calls, refs []string, forEach *tfjson.Expression, whole bool) {
	for _, ref := range refs {
		names := namesIn(parseTraversal(ref))
		if len(names) < 2 {
			continue
		}
		if names[0] == "each" {
			w.follow(calls, references(forEach), nil, false)
			continue
		}
		// A reference is listed with each of its prefixes, and only the longest says which output is meant.
		if names[0] == "module" && len(names) == 2 && slices.ContainsFunc(refs, func(r string) bool {
			return strings.HasPrefix(blockOf(r), blockOf(ref)+".")
		}) {
			continue
		}
		if v := (visit{blockIn(calls, names...), whole}); !w.seen[v] {
			w.seen[v] = true
			w.step(calls, names, whole)
		}
	}
}

func (w *walk) step(calls, names []string, whole bool) {
	switch name := names[1]; names[0] {
	case "var":
		if len(calls) > 0 {
			parent, call := calls[:len(calls)-1], w.call(calls)
			expr := argument(w.index.blocks(parent, "module", calls[len(calls)-1]), name)
			w.follow(parent, references(call.Expressions[name]), call.ForEachExpression, whole && usedWhole(expr))
		}
	case "local": // plan JSON has no locals
		if expr := argument(w.index.blocks(calls, "locals"), name); expr != nil {
			var refs []string
			for _, traversal := range expr.Variables() {
				refs = append(refs, strings.Join(namesIn(traversal), "."))
			}
			w.follow(calls, refs, nil, whole && usedWhole(expr))
		}
	case "module":
		child := append(slices.Clone(calls), name)
		for output, block := range w.module(child).Outputs {
			if named := len(names) > 2 && names[2] == output; block != nil && (named || len(names) == 2) {
				expr := argument(w.index.blocks(child, "output", output), "value")
				w.follow(child, references(block.Expression), nil, whole && named && usedWhole(expr))
			}
		}
	case "data":
		w.reach(blockIn(calls, names[:min(3, len(names))]...), whole)
	default:
		w.reach(blockIn(calls, names[:2]...), whole)
	}
}

func (w *walk) reach(block string, whole bool) {
	if whole {
		w.inValue = append(w.inValue, w.changes().byBlock[block]...)
	} else {
		w.nearby = append(w.nearby, w.changes().byBlock[block]...)
	}
}
