package tfconfig

import (
	"encoding/json"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Setting returns a bool argument of the provider that serves a resource. It is
// null if it is not set, and unknown unless constants, variables and locals decide it.
func (p *Plan) Setting(resource Address, name string) cty.Value {
	var provider *tfjson.ProviderConfig
	if p.plan.Config != nil {
		provider = p.plan.Config.ProviderConfigs[p.resource(resource).ProviderConfigKey]
	}
	if provider == nil || provider.Expressions[name] == nil {
		return cty.NullVal(cty.Bool)
	}
	var value cty.Value
	if e := provider.Expressions[name].ExpressionData; e != nil && e.ConstantValue != nil && len(e.References) == 0 {
		value = fromJSON(e.ConstantValue)
	} else {
		// The plan lists what the expression refers to, which does not tell var.x from !var.x.
		var calls []string
		for pair := range slices.Chunk(namesIn(parseTraversal(provider.ModuleAddress)), 2) {
			calls = append(calls, pair[len(pair)-1])
		}
		blocks := slices.DeleteFunc(p.index.blocks(calls, "provider", provider.Name), func(b *hcl.Block) bool {
			return text(argument(hcl.Blocks{b}, "alias")) != provider.Alias
		})
		value = p.evaluate(calls, argument(blocks, name))
	}
	return converted(value, cty.Bool)
}

// evaluate returns the value of an expression in a module. Whatever it cannot work out is unknown.
func (p *Plan) evaluate(calls []string, expr hcl.Expression) cty.Value {
	if expr == nil {
		return cty.DynamicVal
	}
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: functionsIn(expr)}
	named := map[string]map[string]cty.Value{"var": {}, "local": {}}
	for _, traversal := range expr.Variables() {
		names := namesIn(traversal)
		if values := named[names[0]]; values != nil && len(names) > 1 {
			values[names[1]] = p.value(calls, names[0], names[1])
		} else if len(names) == 2 && names[1] == "workspace" && (names[0] == "terraform" || names[0] == "tofu") {
			ctx.Variables[names[0]] = cty.ObjectVal(map[string]cty.Value{"workspace": cty.StringVal(p.workspace)})
		} else {
			ctx.Variables[names[0]] = cty.DynamicVal
		}
	}
	for kind, values := range named {
		if _, opaque := ctx.Variables[kind]; !opaque {
			ctx.Variables[kind] = cty.ObjectVal(values)
		}
	}
	value, diags := expr.Value(ctx)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// value returns a variable or a local.
func (p *Plan) value(calls []string, kind, name string) cty.Value {
	key := blockIn(calls, kind, name)
	if _, known := p.values[key]; !known {
		p.values[key] = cty.DynamicVal // ends a cycle
		if kind == "local" {
			p.values[key] = p.evaluate(calls, argument(p.index.blocks(calls, "locals"), name))
		} else {
			p.values[key] = p.variable(calls, name)
		}
	}
	return p.values[key]
}

func (p *Plan) variable(calls []string, name string) cty.Value {
	declaration := p.index.blocks(calls, "variable", name)
	value := cty.DynamicVal
	if len(calls) == 0 {
		if v := p.plan.Variables[name]; v != nil {
			value = fromJSON(v.Value)
		}
	} else if parent := calls[:len(calls)-1]; p.call(calls).Expressions[name] != nil {
		value = p.evaluate(parent, argument(p.index.blocks(parent, "module", calls[len(calls)-1]), name))
	} else {
		value = p.evaluate(calls, argument(declaration, "default"))
	}

	// The plan holds a value as it was given: -var makes a string of true.
	expr := argument(declaration, "type")
	if expr == nil {
		return value
	}
	constraint, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	if defaults != nil {
		value = defaults.Apply(value)
	}
	return converted(value, constraint)
}

func converted(value cty.Value, to cty.Type) cty.Value {
	value, err := convert.Convert(value, to)
	if err != nil {
		return cty.DynamicVal
	}
	return value
}

func fromJSON(decoded any) cty.Value {
	var value ctyjson.SimpleJSONValue
	if data, err := json.Marshal(decoded); err != nil || value.UnmarshalJSON(data) != nil {
		return cty.DynamicVal
	}
	return value.Value
}
