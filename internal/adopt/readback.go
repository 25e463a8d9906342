package adopt

import (
	"encoding/json"
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// plannedChange writes a resource and evaluates that text, as the engine will for the plan.
func plannedChange(r *resource) (*tfjson.Change, error) {
	scope := &hcl.EvalContext{
		Variables: map[string]cty.Value{resourceType: cty.DynamicVal},
		Functions: map[string]function.Function{
			"jsonencode": stdlib.JSONEncodeFunc,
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
			return nil, err
		}
		scope.Variables[root] = values
	}

	body, err := evaluate(scope, r.writeBody)
	if err != nil {
		return nil, err
	}
	after, unknown := planJSON(body)
	return &tfjson.Change{After: after, AfterUnknown: unknown}, nil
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

// planJSON returns a value as a plan's "after" and "after_unknown" have it.
func planJSON(value cty.Value) (after, unknown any) {
	switch t := value.Type(); {
	case !value.IsKnown():
		return nil, true
	case value.IsNull():
		return nil, false
	case t == cty.String:
		return value.AsString(), false
	case t == cty.Bool:
		return value.True(), false
	case t == cty.Number:
		return json.Number(value.AsBigFloat().Text('f', -1)), false
	case t.IsTupleType():
		afters, unknowns := make([]any, value.LengthInt()), make([]any, value.LengthInt())
		for i, element := range value.AsValueSlice() {
			afters[i], unknowns[i] = planJSON(element)
		}
		return afters, unknowns
	default:
		afters, unknowns := map[string]any{}, map[string]any{}
		for name, member := range value.AsValueMap() {
			afters[name], unknowns[name] = planJSON(member)
			if !member.IsKnown() {
				delete(afters, name)
			}
		}
		return afters, unknowns
	}
}
