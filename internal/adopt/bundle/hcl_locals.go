package bundle

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// locals works out the locals of a bundle, each after those that it refers to.
type locals struct {
	file    hclFile
	scope   *hcl.EvalContext
	written map[string]*hclsyntax.Attribute
	started map[string]bool
	values  map[string]cty.Value
}

// evaluateLocals returns the object that "local" stands for.
func (h hclFile) evaluateLocals(scope *hcl.EvalContext) (cty.Value, error) {
	l := locals{h, scope, map[string]*hclsyntax.Attribute{}, map[string]bool{}, map[string]cty.Value{}}
	var names []string
	for _, block := range h.body.Blocks {
		if block.Type != "locals" {
			continue
		}
		for _, m := range (Field{syntax: block.Body}).members() {
			attribute := block.Body.Attributes[m.name]
			if attribute == nil || l.written[m.name] != nil {
				return cty.NilVal, h.root.around(&m.extent).Errorf("a local must be an argument with a name of its own")
			}
			l.written[m.name] = attribute
			names = append(names, m.name)
		}
	}
	for _, name := range names {
		if err := l.evaluate(name); err != nil {
			return cty.NilVal, err
		}
	}
	return cty.ObjectVal(l.values), nil
}

func (l locals) evaluate(name string) error {
	attribute := l.written[name]
	if _, done := l.values[name]; done {
		return nil
	}
	if l.started[name] {
		return l.file.root.around(&attribute.NameRange).Errorf("it depends on itself")
	}
	l.started[name] = true

	needed := map[string]cty.Value{}
	for _, reference := range attribute.Expr.Variables() {
		other, isLocal := nameUnder("local", reference)
		if !isLocal {
			continue
		}
		if l.written[other] == nil {
			return l.file.root.around(reference.SourceRange().Ptr()).Errorf("there is no local %q", other)
		}
		if err := l.evaluate(other); err != nil {
			return err
		}
		needed[other] = l.values[other]
	}

	scope := l.scope.NewChild()
	scope.Variables = map[string]cty.Value{"local": cty.ObjectVal(needed)}
	value, diags := attribute.Expr.Value(scope)
	l.values[name] = value
	return l.file.errorOf(diags)
}

// nameUnder returns NAME from a reference that starts with ROOT.NAME or ROOT["NAME"].
func nameUnder(root string, reference hcl.Traversal) (string, bool) {
	if len(reference) < 2 || reference.RootName() != root {
		return "", false
	}
	switch step := reference[1].(type) {
	case hcl.TraverseAttr:
		return step.Name, true
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString(), true
		}
	}
	return "", false
}
