package guard

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/guard/internal/values"
)

// An argument is a value in a plan, with the two trees of marks that plan JSON keeps beside it.
type argument struct{ value, unknown, sensitive any }

// prior returns the resource's arguments as state has them.
func (p *instance) prior() argument {
	return argument{value: map[string]any(p.before), sensitive: map[string]any(p.sensitivity[0])}
}

// planned returns the resource's arguments as the apply will have them.
func (p *instance) planned() argument {
	return argument{map[string]any(p.after), map[string]any(p.unknown), map[string]any(p.sensitivity[len(p.sensitivity)-1])}
}

func (a argument) isUnknown() bool { return a.unknown == true }

func (a argument) isSecret() bool { return marked(a.sensitive) }

func (a argument) text() string {
	s, _ := a.value.(string)
	return s
}

// part returns what pick takes from each of the three. A mark on the whole is a mark on the part.
func (a argument) part(pick func(any) any) argument {
	inherit := func(marks any) any {
		if marks == true {
			return true
		}
		return pick(marks)
	}
	return argument{pick(a.value), inherit(a.unknown), inherit(a.sensitive)}
}

func (a argument) get(name string) argument {
	return a.part(func(v any) any { return asObject(v)[name] })
}

func (a argument) items() []argument {
	list, _ := a.value.([]any)
	items := make([]argument, len(list))
	for i := range list {
		items[i] = a.part(func(v any) any {
			if list, _ := v.([]any); i < len(list) {
				return list[i]
			}
			return nil
		})
	}
	return items
}

// tree returns the argument as the provider hands it to Zarf.
func (a argument) tree() *values.Tree {
	fields, isMap := a.value.(map[string]any)
	if !isMap {
		return &values.Tree{Leaf: withNumbers(a.value), Unknown: marked(a.unknown), Secret: a.isSecret()}
	}
	t := values.Map()
	// An unknown field is in the marks alone.
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(fields)), maps.Keys(asObject(a.unknown))) {
		field := a.get(name)
		if _, present := fields[name]; present || field.isUnknown() {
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

// inputs returns what a resource's arguments give to Zarf, and why the provider would refuse them.
func (a argument) inputs() (in values.Inputs, refusals []string) {
	in.Variables, in.MoreVariables = a.variables()
	in.Values = a.packageValues()
	overrides := readOverrides(a.get("component"))
	in.Overrides = overrides.of
	return in, overrides.refusals
}

// variables returns vars and sensitive_vars by name, and whether some names are not known yet.
func (a argument) variables() (given map[string]values.Variable, more bool) {
	given = map[string]values.Variable{}
	for _, attribute := range []string{"vars", "sensitive_vars"} {
		more = more || a.get(attribute).isUnknown()
		for _, item := range a.get(attribute).items() {
			name, value := item.get("name"), item.get("value")
			if name.isUnknown() {
				more = true
				continue
			}
			given[strings.ToUpper(name.text())] = values.Variable{
				Value: value.text(), Unknown: value.isUnknown(), Secret: attribute == "sensitive_vars" || value.isSecret(),
			}
		}
	}
	return given, more
}

// packageValues joins values and sensitive_values. The provider refuses a path that is in both.
func (a argument) packageValues() *values.Tree {
	secret := a.get("sensitive_values")
	secret.sensitive = true
	return values.Join(a.get("values").tree(), secret.tree())
}

// overrides are those of a resource's component blocks.
type overrides struct {
	byChart  map[chartName]*values.Tree
	open     map[string]bool // components with overrides for a chart that is not known yet; "" for any component
	refusals []string
}

type chartName struct{ component, chart string }

func readOverrides(blocks argument) overrides {
	o := overrides{byChart: map[chartName]*values.Tree{}, open: map[string]bool{"": blocks.isUnknown()}}
	for _, block := range blocks.items() {
		component, charts := block.get("name"), block.get("override")
		if charts.isUnknown() || component.isUnknown() && len(charts.items()) > 0 {
			o.open[component.text()] = true
			continue
		}
		for _, override := range charts.items() {
			if chart := override.get("chart_name"); chart.isUnknown() {
				o.open[component.text()] = true
			} else {
				o.add(chartName{component.text(), chart.text()}, override)
			}
		}
	}
	return o
}

func (o *overrides) add(name chartName, override argument) {
	t := values.Map()
	for _, attribute := range []string{"values", "sensitive_values"} {
		t.Unknown = t.Unknown || override.get(attribute).isUnknown()
		for _, item := range override.get(attribute).items() {
			path, text := item.get("path"), item.get("value")
			if path.isUnknown() {
				t.Unknown = true
				continue
			}
			value, valid := values.UnknownLeaf(), true
			if !text.isUnknown() {
				value, valid = values.ParseOverride(text.text())
			}
			if !valid {
				o.refusals = append(o.refusals, fmt.Sprintf("the override of %s for chart %s is not valid YAML", path.text(), name.chart))
			}
			if attribute == "sensitive_values" || text.isSecret() {
				value.Each(func(node *values.Tree) { node.Secret = true })
			}
			t.Override(path.text(), value)
		}
	}
	if t.Unknown {
		t.Each(func(node *values.Tree) { node.Unknown = node.Unknown || node.Fields != nil }) // the unknown path may lead into any map
	}
	o.byChart[name] = t
}

func (o overrides) of(component, chart string) *values.Tree {
	if t := o.byChart[chartName{component, chart}]; t != nil {
		return t
	}
	if o.open[""] || o.open[component] {
		return values.UnknownMap()
	}
	return values.Map()
}
