package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// A testCase is one resource, before a change and after it. Either is nil if there is none.
// Its package and its namespaces start with its name, so that cases do not meet.
type testCase struct {
	name          string
	before, after *resource
	imported      bool     // it is dropped from state in between, and imported
	edits         []string // commands that are run in between
}

// A resource is a uds_package, in the form of a .tf.json file.
type resource struct {
	pkg *source

	Provider        string            `json:"provider,omitempty"`
	Timeouts        map[string]string `json:"timeouts"`
	Source          string            `json:"source"`
	Namespace       string            `json:"namespace,omitempty"`
	Optional        []string          `json:"optional_components,omitempty"`
	Blocks          []block           `json:"component,omitempty"`
	Vars            []pair            `json:"vars,omitempty"`
	SensitiveVars   []pair            `json:"sensitive_vars,omitempty"`
	Values          map[string]any    `json:"values,omitempty"`
	SensitiveValues map[string]any    `json:"sensitive_values,omitempty"`
}

type block struct {
	Name      string     `json:"name"`
	Overrides []override `json:"override,omitempty"`
}

type override struct {
	Chart     string `json:"chart_name"`
	Values    []pair `json:"values,omitempty"`
	Sensitive []pair `json:"sensitive_values,omitempty"`
}

type pair struct {
	Name  string `json:"name,omitempty"`
	Path  string `json:"path,omitempty"`
	Value string `json:"value"`
}

// later is a string that is not known until the change is applied.
const later = "${terraform_data.later.output}"

func newCase(seed int) *testCase {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 14))}
	c := &testCase{name: fmt.Sprint("case", seed)}
	pkg := newSource(d, c.name)
	namespace, blocks := "", d.chance(40)
	if d.chance(20) {
		namespace = c.name + "-first"
	}
	c.before = newResource(d, pkg, namespace, blocks)

	if d.chance(70) {
		pkg = pkg.upgraded(d, c.before.namespace())
	}
	c.imported = d.chance(12)
	if !c.imported && d.chance(8) {
		namespace = c.name + "-second"
	}
	c.after = newResource(d, pkg, namespace, blocks != d.chance(30))
	if d.chance(30) {
		c.after.Vars, c.after.SensitiveVars = c.before.Vars, c.before.SensitiveVars
	}
	if pkg.uncertain && d.chance(40) {
		c.after.putOff()
	}
	if d.chance(5) {
		c.after.spoil(d, c.before)
	}
	if d.chance(25) {
		name, value, _ := strings.Cut(d.pick("EXISTING=true", "DATABASE=false", "MODE=false", "MODE=loud", "REPLICAS=9"), "=")
		c.after.setVariable(name, value)
	}
	if d.chance(25) {
		c.before.Provider, c.after.Provider = "uds.forced", "uds.forced"
	}

	switch {
	case c.imported:
	case d.chance(5):
		c.before = nil
	case d.chance(4):
		c.after = nil
	}
	if c.before != nil {
		c.edits = c.handEdits(d)
	}
	return c
}

// namespace returns the one that the resource's releases are in, unless a second version moves them.
func (r *resource) namespace() string { return cmp.Or(r.Namespace, r.pkg.Metadata.Name) }

func (c *testCase) address() string { return "uds_package." + c.name }

// describe returns what the comparison must know of the case.
func (c *testCase) describe() recordedCase {
	r := recordedCase{Address: c.address(), Package: c.name, Imported: c.imported, Edited: len(c.edits) > 0}
	for _, suffix := range []string{"", "-first", "-second", "-moved", "-extra"} {
		r.Namespaces = append(r.Namespaces, c.name+suffix)
	}
	if c.after != nil {
		r.Uncertain = c.after.pkg.uncertain
		r.Actions = c.after.pkg.prepares
	}
	return r
}

func (c *testCase) packages() []*source {
	var all []*source
	for _, r := range []*resource{c.before, c.after} {
		if r != nil && !slices.Contains(all, r.pkg) {
			all = append(all, r.pkg)
		}
	}
	return all
}

// newResource returns one that deploys, unless Zarf refuses its namespace.
func newResource(d dice, pkg *source, namespace string, blocks bool) *resource {
	r := &resource{pkg: pkg, Source: "packages/" + pkg.archive(), Namespace: namespace}
	r.Timeouts = map[string]string{"create": "5m", "update": "5m", "delete": "5m"}
	if d.chance(50) {
		r.Vars = append(r.Vars, pair{Name: "REPLICAS", Value: d.pick("1", "2", "3")})
	}
	for _, name := range d.some(40, "ONE", "two", "UNDECLARED") {
		r.Vars = append(r.Vars, pair{Name: name, Value: d.word()})
	}
	if d.chance(25) {
		r.Vars = append(r.Vars, pair{Name: "LINES", Value: d.pick("a\nb\nc", "a")})
	}
	if d.chance(40) {
		r.SensitiveVars = []pair{{Name: "HIDDEN", Value: secret + d.pick("-given", "-rotated")}}
	}

	var selected []v1alpha1.ZarfComponent
	withOptional := d.chance(70)
	for _, c := range pkg.Components {
		if c.IsRequired() || withOptional && (c.Default || d.chance(70)) {
			selected = append(selected, c)
		}
	}
	for _, c := range selected {
		switch {
		case blocks && (!c.IsRequired() || d.chance(70)):
			r.Blocks = append(r.Blocks, newBlock(d, c))
		case !blocks && !c.IsRequired():
			r.Optional = append(r.Optional, c.Name)
		}
	}
	if !blocks {
		r.giveValues(d, selected)
	}
	return r
}

func newBlock(d dice, c v1alpha1.ZarfComponent) block {
	b := block{Name: c.Name}
	for _, chart := range c.Charts {
		o := override{Chart: chart.Name}
		for _, path := range d.some(25, "a", "a.b", "b.c", "m.a", "m.b.c", "n.deep.d") {
			o.Values = append(o.Values, pair{Path: path, Value: d.pick("x", "yes", "3", "010", "1.50", "true", "null", `"7"`, "[1, a]", "{c: 1, d: {}}")})
		}
		if d.chance(20) {
			o.Sensitive = []pair{{Path: d.pick(secretKey, "c."+secretKey), Value: secret + d.pick("-one", "-two")}}
		}
		if len(o.Values)+len(o.Sensitive) > 0 {
			b.Overrides = append(b.Overrides, o)
		}
	}
	return b
}

// giveValues gives some of the values that the components map.
func (r *resource) giveValues(d dice, selected []v1alpha1.ZarfComponent) {
	r.Values, r.SensitiveValues = map[string]any{}, map[string]any{}
	for _, c := range selected {
		for _, chart := range c.Charts {
			for _, mapping := range chart.Values {
				switch key := strings.TrimPrefix(mapping.SourcePath, "."); {
				case d.chance(30):
				case key == "count":
					r.Values[key] = d.IntN(5)
				case d.chance(25):
					r.SensitiveValues[key] = map[string]any{secretKey: secret + d.pick("-one", "-two")}
				default:
					r.Values[key] = d.givenValues()
				}
			}
		}
	}
}

// givenValues returns a map in which each key always has the same type. The provider cannot plan a change of type.
func (d dice) givenValues() map[string]any {
	all := map[string]any{
		"a": d.pick("x", "y", "", "yes"),
		"b": []any{1, 2, 2.5, 9007199254740993}[d.IntN(4)],
		"c": map[string]any{d.pick(keys...): d.chance(50)},
		"d": []string{d.pick("one", "two"), "three"},
		"e": nil,
	}
	values := map[string]any{}
	for _, key := range d.some(50, "a", "b", "c", "d", "e") {
		values[key] = all[key]
	}
	return values
}

// putOff makes one argument unknown until apply.
func (r *resource) putOff() {
	left, givesLeft := r.Values["left"].(map[string]any)
	switch {
	case givesLeft:
		left["a"] = later
	case len(r.Blocks) > 0 && len(r.Blocks[0].Overrides) > 0:
		o := &r.Blocks[0].Overrides[0]
		o.Values = append(o.Values, pair{Path: "late", Value: later})
	default:
		r.setVariable("TWO", later)
	}
}

func (r *resource) setVariable(name, value string) {
	r.Vars = slices.DeleteFunc(slices.Clone(r.Vars), func(p pair) bool { return strings.EqualFold(p.Name, name) })
	r.Vars = append(r.Vars, pair{Name: name, Value: value})
}

// spoil makes a mistake on which the deployment may fail.
func (r *resource) spoil(d dice, before *resource) {
	switch {
	case d.chance(30):
		r.setVariable("TWO", "no!")
	case d.chance(30) && !r.pkg.uncertain:
		r.setVariable("ONE", `a": [b`)
	case len(r.Blocks) > 0:
		r.Blocks = append(r.Blocks, block{Name: "nowhere"})
	case len(r.Optional) > 1:
		r.Optional = r.Optional[1:]
	case before.Values["count"] == nil:
		r.Values = map[string]any{"count": "many"}
	default:
		r.Values = map[string]any{"nowhere": "many"}
	}
}

// configuration returns a .tf.json file with every case.
func configuration(cases []*testCase, after bool) map[string]any {
	packages := map[string]*resource{}
	imports := []map[string]string{}
	for _, c := range cases {
		r := c.before
		if after {
			r = c.after
		}
		if r != nil {
			packages[c.name] = r
		}
		if after && c.imported {
			imports = append(imports, map[string]string{"to": c.address(), "id": strings.TrimPrefix(r.Namespace+":"+c.name, ":")})
		}
	}
	resources := map[string]any{"uds_package": packages}
	providers := []map[string]any{{}, {"alias": "forced", "force_helm_ssa_conflicts": true}}
	config := map[string]any{"resource": resources, "provider": map[string]any{"uds": providers}}
	if after {
		resources["terraform_data"] = map[string]any{"later": map[string]string{"input": "late"}}
	}
	if len(imports) > 0 {
		config["import"] = imports
	}
	return config
}
