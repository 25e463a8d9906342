package check

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// attributes are those of one object, or the flags on them, in the shape that plan JSON decodes to.
type attributes = map[string]any

func asAttributes(v any) attributes {
	a, _ := v.(attributes) // nil stands for no object
	return a
}

// inPlanForm returns a value as plan JSON has it, in "after" and in "after_unknown".
func inPlanForm(v cty.Value) (known, unknown any) {
	switch {
	case v == cty.NilVal || v.IsNull():
		return nil, false
	case !v.IsKnown():
		return nil, true
	case v.Type() == cty.String:
		return v.AsString(), false
	case v.Type() == cty.Bool:
		return v.True(), false
	case v.Type() == cty.Number:
		return json.Number(v.AsBigFloat().Text('f', -1)), false
	case v.Type().IsObjectType() || v.Type().IsMapType():
		values, flags := attributes{}, attributes{}
		for name, element := range v.AsValueMap() {
			value, flag := inPlanForm(element)
			if flag != true {
				values[name] = value
			}
			if flag != false {
				flags[name] = flag
			}
		}
		return values, flags
	}
	values, flags := []any{}, []any{}
	for _, element := range v.AsValueSlice() {
		value, flag := inPlanForm(element)
		values, flags = append(values, value), append(flags, flag)
	}
	return values, flags
}

// flagged reports whether any part of a value is flagged as unknown, or as sensitive.
func flagged(flags any) bool {
	switch f := flags.(type) {
	case bool:
		return f
	case []any:
		return slices.ContainsFunc(f, flagged)
	case attributes:
		return slices.ContainsFunc(slices.Collect(maps.Values(f)), flagged)
	}
	return false
}

// canonical spells a value so that equal ones agree. It ignores the order of elements, which means nothing in a set.
func canonical(value any) string {
	var parts []string
	switch v := value.(type) {
	case []any:
		for _, element := range v {
			parts = append(parts, canonical(element))
		}
	case attributes:
		for name, element := range v {
			parts = append(parts, canonical(name)+":"+canonical(element))
		}
	default:
		text, _ := json.Marshal(v) // a string, number, bool or null
		return string(text)
	}
	slices.Sort(parts)
	return "[" + strings.Join(parts, ",") + "]"
}
