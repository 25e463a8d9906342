package patcher

import (
	"slices"
	"strings"

	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// isObject reports whether an expression in m is sure to give an object or a map. For a
// reference to a local or a variable, it looks at the declaration.
func (m *module) isObject(n *tree.Node) bool {
	return n.IsSurelyObject() || m.objects()[n.Spelling()]
}

// findObjects returns the references, such as "local.tags", that the module's files
// declare as objects.
func (m *module) findObjects() map[string]bool {
	objects := map[string]bool{}
	for _, t := range m.targets {
		if t.kind != "locals" && t.kind != "variable" {
			continue
		}
		body, _ := t.parse() // the engine reports any error
		switch {
		case body == nil:
		case t.kind == "variable":
			objects["var."+t.name] = declaresObject(body)
		default:
			for _, name := range body.Keys() {
				objects["local."+name] = body.Get(name).Expr.IsSurelyObject()
			}
		}
	}
	return objects
}

func declaresObject(variable *tree.Body) bool {
	if declared := variable.Get("type").Expr; declared != nil && declared.Spelling() != "any" {
		constructor, _, _ := strings.Cut(declared.Spelling(), "(")
		return slices.Contains([]string{"map", "object"}, constructor)
	}
	return variable.Get("default").Expr.IsObject()
}
