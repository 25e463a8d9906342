package adopt

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/unicode/norm"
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

// slowOverride is the number of settings in one override past which a plan takes long.
const slowOverride = 10

// newOverride makes one setting of each key at the top of the values. That is as few as there can be, and the
// provider's time to plan grows steeply with their number. A path goes on through each map that has a single
// key, unless that has a dot: the provider splits a path at every dot.
func newOverride(c chartValues) (override, error) {
	if key, found := unsayableKey(c.values); found {
		return override{}, obstacle("%s sets the key %q at the top of the chart's values, and the provider splits every path at its dots", c.field, key)
	}
	settings := flatten(c.values, func(m map[string]any) bool {
		_, found := unsayableKey(m)
		return len(m) == 1 && !found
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

var (
	plainText = regexp.MustCompile(`^[a-zA-Z0-9/][a-zA-Z0-9/._:@-]*$`)
	nonASCII  = regexp.MustCompile(`[[:^ascii:]]`)
)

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
	// The engine would compose a letter and its accent into one character, which is another value.
	if text, err := json.Marshal(value); err == nil && !norm.NFC.IsNormal(text) && !anyLeaf(value, isExpression) {
		return nonASCII.ReplaceAllStringFunc(string(text), func(c string) string { return strings.Trim(strconv.QuoteToASCII(c), `"`) })
	}
	return call{"jsonencode", value}
}

func isExpression(value any) bool {
	_, ok := value.(expression)
	return ok
}

func (t *translator) noteIfSlow(r *resource) {
	for _, c := range r.components {
		for _, o := range c.overrides {
			if len(o.settings) > slowOverride {
				t.note("%s overrides %d top-level values of chart %s, and the provider can take minutes to plan that many", r.address(), len(o.settings), o.chart)
			}
		}
	}
}
