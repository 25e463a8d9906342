package values

import (
	"cmp"
	"maps"
	"slices"
)

// Inputs are what a resource gives to Zarf.
type Inputs struct {
	Variables     map[string]Variable // by name in capitals
	MoreVariables bool                // others may be given as well, under names that are not known yet
	Values        *Tree               // values and sensitive_values together

	Overrides     map[Chart]*Tree
	MoreOverrides []string // the components that may override more charts; "" stands for every component

	Refusals []string // why the provider would not take these, in words that quote no value
}

// EachLeaf visits every known value that the resource gives.
func (in Inputs) EachLeaf(visit func(*Tree)) {
	for _, v := range in.Variables {
		if !v.Unknown {
			visit(&Tree{Leaf: v.Value, Secret: v.Secret})
		}
	}
	for _, t := range in.trees() {
		t.Each(func(node *Tree) {
			if !node.isMap() && !node.Unknown {
				visit(node)
			}
		})
	}
}

// HasUnknown reports whether any of the inputs is not known until apply.
func (in Inputs) HasUnknown() bool {
	unknownVariable := slices.ContainsFunc(slices.Collect(maps.Values(in.Variables)), func(v Variable) bool { return v.Unknown })
	unknownValue := slices.ContainsFunc(in.trees(), func(t *Tree) bool { return t.contains(isUnknown) })
	return in.MoreVariables || len(in.MoreOverrides) > 0 || unknownVariable || unknownValue
}

// SensitiveKeys returns the keys that stand inside sensitive values.
func (in Inputs) SensitiveKeys() []string {
	var keys []string
	for _, t := range in.trees() {
		t.Each(func(node *Tree) {
			if !node.Secret {
				return
			}
			keys = append(keys, keysIn(node.Leaf)...)
			// The values and the sensitive values can share a map.
			for key, field := range node.Fields {
				if !field.contains(func(inner *Tree) bool { return !inner.Secret }) {
					keys = append(keys, key)
				}
			}
		})
	}
	return keys
}

func keysIn(value any) []string {
	var keys []string
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			keys = append(keys, keysIn(item)...)
		}
	case map[string]any:
		for key, field := range v {
			keys = append(append(keys, key), keysIn(field)...)
		}
	}
	return keys
}

func (in Inputs) trees() []*Tree {
	return append(slices.Collect(maps.Values(in.Overrides)), cmp.Or(in.Values, Map()))
}

// A Chart names one chart of a package.
type Chart struct{ Component, Name string }

// overridesOf returns a copy of a chart's overrides.
func (in Inputs) overridesOf(chart Chart) *Tree {
	switch {
	case in.Overrides[chart] != nil:
		return in.Overrides[chart].clone()
	case slices.Contains(in.MoreOverrides, "") || slices.Contains(in.MoreOverrides, chart.Component):
		return UnknownMap()
	}
	return Map()
}
