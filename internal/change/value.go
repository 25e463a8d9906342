package change

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// A Value is a resource, or a part of one, in the form that the engine's JSON has.
// Unknown and Sensitive have the shape of Known, with true at each place that they mark.
type Value struct{ Known, Unknown, Sensitive any }

// ValueOf converts a value that carries no marks.
func ValueOf(v cty.Value) Value {
	switch {
	case v == cty.NilVal || v.IsNull():
		return Value{Unknown: false}
	case !v.IsKnown():
		return Value{Unknown: true}
	case v.Type() == cty.String:
		return Value{Known: v.AsString(), Unknown: false}
	case v.Type() == cty.Bool:
		return Value{Known: v.True(), Unknown: false}
	case v.Type() == cty.Number:
		return Value{Known: json.Number(v.AsBigFloat().Text('f', -1)), Unknown: false}
	case v.Type().IsObjectType() || v.Type().IsMapType():
		known, unknown := map[string]any{}, map[string]any{}
		for name, element := range v.AsValueMap() {
			field := ValueOf(element)
			if !field.isUnknown() {
				known[name] = field.Known
			}
			unknown[name] = field.Unknown
		}
		return Value{Known: known, Unknown: unknown}
	}
	known, unknown := []any{}, []any{}
	for _, element := range v.AsValueSlice() {
		item := ValueOf(element)
		known = append(known, item.Known)
		unknown = append(unknown, item.Unknown)
	}
	return Value{Known: known, Unknown: unknown}
}

func (v Value) isUnknown() bool { return v.Unknown == true }

// HasUnknown reports whether any part of the value is not known until apply.
func (v Value) HasUnknown() bool { return marksAny(v.Unknown) }

// HasSensitive reports whether any part of the value is marked sensitive.
func (v Value) HasSensitive() bool { return marksAny(v.Sensitive) }

func marksAny(marks any) bool {
	switch m := marks.(type) {
	case bool:
		return m
	case []any:
		return slices.ContainsFunc(m, marksAny)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(m)), marksAny)
	}
	return false
}

// Names returns the names of an object's attributes, known or not.
func (v Value) Names() []string {
	known, _ := v.Known.(map[string]any)
	unknown, _ := v.Unknown.(map[string]any)
	names := slices.AppendSeq(slices.Collect(maps.Keys(known)), maps.Keys(unknown))
	slices.Sort(names)
	return slices.Compact(names)
}

// Get returns an attribute of an object.
func (v Value) Get(name string) Value {
	return v.part(func(whole any) any {
		fields, _ := whole.(map[string]any)
		return fields[name]
	})
}

func (v Value) items() []Value {
	list, _ := v.Known.([]any)
	items := make([]Value, len(list))
	for i := range list {
		items[i] = v.part(func(whole any) any {
			if list, _ := whole.([]any); i < len(list) {
				return list[i]
			}
			return nil
		})
	}
	return items
}

// part returns what pick takes from the value and from its marks. A mark on the whole is a mark on the part.
func (v Value) part(pick func(any) any) Value {
	inherit := func(marks any) any {
		if marks == true {
			return true
		}
		return pick(marks)
	}
	return Value{Known: pick(v.Known), Unknown: inherit(v.Unknown), Sensitive: inherit(v.Sensitive)}
}

func (v Value) string() string {
	s, _ := v.Known.(string)
	return s
}
