package adopt

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// A component is a component block. It selects the component, and overrides values of its charts.
type component struct {
	name      string
	overrides []override
}

// An override has settings whose values are YAML, as the provider wants them.
type override struct {
	chart    string
	settings []setting
}

// componentBlocks says the selection and the overrides in the provider's older form, which can reach any chart.
func componentBlocks(d *deployment, charts []chartValues) ([]component, error) {
	var components []component
	for _, name := range d.deployed() {
		c := component{name: name}
		for _, chart := range charts {
			if chart.component != name {
				continue
			}
			o, err := newOverride(chart)
			if err != nil {
				return nil, err
			}
			c.overrides = append(c.overrides, o)
		}
		if len(c.overrides) > 0 || slices.Contains(d.optional(), name) {
			components = append(components, c)
		}
	}
	return components, nil
}

// newOverride sets each value by its own path, but for a map with a dot in a key.
// The provider splits a path at every dot, so that map is set whole.
func newOverride(c chartValues) (override, error) {
	if key, found := unsayableKey(c.values); found {
		return override{}, obstacle("%s sets the key %q at the top of the chart's values, and the provider splits every path at its dots", c.field, key)
	}
	settings := flatten(c.values, func(m map[string]any) bool {
		_, found := unsayableKey(m)
		return !found
	})
	for i, s := range settings {
		settings[i].value = asYAML(s.value)
	}
	return override{c.chart.Name, settings}, nil
}

func unsayableKey(values map[string]any) (string, bool) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if key == "" || strings.Contains(key, ".") {
			return key, true
		}
	}
	return "", false
}

var plainText = regexp.MustCompile(`^[a-zA-Z0-9/][a-zA-Z0-9/._:@-]*$`)

// asYAML returns a string, or a call that gives one, which the provider parses into the value.
func asYAML(value any) any {
	switch v := value.(type) {
	case nil, bool, int64, float64:
		return inline(v)
	case string:
		var parsed any
		if plainText.MatchString(v) && yaml.Unmarshal([]byte(v), &parsed) == nil && parsed == v {
			return v
		}
	}
	return call{"jsonencode", value}
}
