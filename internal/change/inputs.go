package change

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/values"
)

// inputs returns what the provider gives to Zarf for a resource.
func (v Value) inputs() values.Inputs {
	in := values.Inputs{Variables: map[string]values.Variable{}, Overrides: map[values.Chart]*values.Tree{}}
	addVariables(&in, v.Get("vars"))
	addVariables(&in, v.Get("sensitive_vars").asSensitive())
	// The provider refuses a path that is in both.
	in.Values = values.Join(v.Get("values").tree(), v.Get("sensitive_values").asSensitive().tree())
	addOverrides(&in, v.Get("component"))
	return in
}

func (v Value) asSensitive() Value {
	v.Sensitive = true
	return v
}

func addVariables(in *values.Inputs, list Value) {
	in.MoreVariables = in.MoreVariables || list.isUnknown()
	for _, item := range list.items() {
		name, value := item.Get("name"), item.Get("value")
		if name.isUnknown() {
			in.MoreVariables = true
			continue
		}
		in.Variables[strings.ToUpper(name.string())] = values.Variable{
			Value: value.string(), Unknown: value.isUnknown(), Secret: value.HasSensitive(),
		}
	}
}

func (v Value) tree() *values.Tree {
	known, isMap := v.Known.(map[string]any)
	if !isMap {
		return &values.Tree{Leaf: withNumbers(v.Known), Unknown: v.HasUnknown(), Secret: v.HasSensitive()}
	}
	t := values.Map()
	t.Secret = v.Sensitive == true
	for _, name := range v.Names() {
		field := v.Get(name)
		if _, present := known[name]; present || field.isUnknown() {
			t.Fields[name] = field.tree()
		}
	}
	return t
}

// withNumbers turns JSON's numbers into the provider's: whole ones where they fit, and else floats.
func withNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return whole
		}
		fraction, _ := v.Float64() // the engine wrote it, so it is a number
		return fraction
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = withNumbers(item)
		}
		return list
	case map[string]any:
		fields := make(map[string]any, len(v))
		for name, field := range v {
			fields[name] = withNumbers(field)
		}
		return fields
	}
	return value
}

func addOverrides(in *values.Inputs, blocks Value) {
	if blocks.isUnknown() {
		in.MoreOverrides = append(in.MoreOverrides, "")
	}
	for _, block := range blocks.items() {
		component, overrides := block.Get("name"), block.Get("override")
		if overrides.isUnknown() || component.isUnknown() && len(overrides.items()) > 0 {
			in.MoreOverrides = append(in.MoreOverrides, component.string())
			continue
		}
		for _, override := range overrides.items() {
			chart := override.Get("chart_name")
			if chart.isUnknown() {
				in.MoreOverrides = append(in.MoreOverrides, component.string())
				continue
			}
			addOverride(in, values.Chart{Component: component.string(), Name: chart.string()}, override)
		}
	}
}

func addOverride(in *values.Inputs, chart values.Chart, override Value) {
	t := values.Map()
	for _, list := range []Value{override.Get("values"), override.Get("sensitive_values").asSensitive()} {
		t.Unknown = t.Unknown || list.isUnknown()
		for _, item := range list.items() {
			path, text := item.Get("path"), item.Get("value")
			if path.isUnknown() {
				t.Unknown = true
				continue
			}
			value, valid := values.UnknownLeaf(), true
			if !text.isUnknown() {
				value, valid = values.ParseOverride(text.string())
			}
			if !valid {
				in.Refusals = append(in.Refusals, fmt.Sprintf("the override of %s for chart %s is not valid YAML", path.string(), chart.Name))
			}
			if text.HasSensitive() {
				value.Each(func(node *values.Tree) { node.Secret = true })
			}
			t.Override(path.string(), value)
		}
	}
	if t.Unknown {
		// The unknown path may lead into any map.
		t.Each(func(node *values.Tree) { node.Unknown = node.Unknown || node.Fields != nil })
	}
	in.Overrides[chart] = t
}
