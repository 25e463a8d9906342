package adopt

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// readBack writes a resource and evaluates that text, as the engine will for the plan.
func readBack(r *resource) (cty.Value, error) {
	scope := &hcl.EvalContext{
		Variables: map[string]cty.Value{resourceType: cty.DynamicVal},
		Functions: map[string]function.Function{
			"jsonencode": stdlib.JSONEncodeFunc,
			"tostring":   stdlib.MakeToFunc(cty.String),
			"tonumber":   stdlib.MakeToFunc(cty.Number),
			"tobool":     stdlib.MakeToFunc(cty.Bool),
		},
	}
	variables, locals := inputsOf(r)
	for root, inputs := range map[string][]*input{"var": variables, "local": locals} {
		values, err := evaluate(scope, func(w *writer) {
			for _, in := range inputs {
				w.attribute(in.name, in.value)
			}
		})
		if err != nil {
			return cty.NilVal, err
		}
		scope.Variables[root] = values
	}

	return evaluate(scope, r.writeBody)
}

// evaluate returns what is written as an object. HCL's own errors can quote a value, so only their summary is kept.
func evaluate(scope *hcl.EvalContext, write func(*writer)) (cty.Value, error) {
	var w writer
	write(&w)
	file, diags := hclsyntax.ParseConfig(w.bytes(), "", hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal, errors.New(diags[0].Summary)
	}
	value, diags := evaluateBody(file.Body.(*hclsyntax.Body), scope)
	if diags.HasErrors() {
		return cty.NilVal, errors.New(diags[0].Summary)
	}
	return value, nil
}

func evaluateBody(body *hclsyntax.Body, scope *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	var diags hcl.Diagnostics
	members := map[string]cty.Value{}
	for name, attribute := range body.Attributes {
		value, more := attribute.Expr.Value(scope)
		diags = diags.Extend(more)
		members[name] = value
	}
	blocks := map[string][]cty.Value{}
	for _, block := range body.Blocks {
		value, more := evaluateBody(block.Body, scope)
		diags = diags.Extend(more)
		blocks[block.Type] = append(blocks[block.Type], value)
	}
	for name, values := range blocks {
		members[name] = cty.TupleVal(values)
	}
	return cty.ObjectVal(members), diags
}
