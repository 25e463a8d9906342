package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

const (
	secret    = "s3cr3t" // is part of every sensitive value, and must be in no preview
	secretKey = "kept"   // is the key of each sensitive value in a map
	hidden    = "(sensitive value)"
)

// dice make a case's choices.
type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// some returns each of the choices with the given chance.
func (d dice) some(percent int, choices ...string) []string {
	return slices.DeleteFunc(slices.Clone(choices), func(string) bool { return !d.chance(percent) })
}

// keys are few, so that the layers of values meet.
var keys = []string{"a", "b", "c", "d"}

// values returns a map of JSON values.
func (d dice) values(depth int) map[string]any {
	leaves := []any{"x", "y", "", "yes", 1, 2, 2.5, 9007199254740993, true, false, nil, []any{1, "two"}, []any{}, map[string]any{}}
	values := map[string]any{}
	for _, key := range d.some(55, keys...) {
		values[key] = leaves[d.IntN(len(leaves))]
		if depth > 0 && d.chance(35) {
			values[key] = d.values(depth - 1)
		}
	}
	return values
}

// A source is one version of a package, and the files that it is built from.
type source struct {
	v1alpha1.ZarfPackage
	texts     map[string]string
	charts    map[string]chart // by name. Raw manifests are in COMPONENT-raw
	partCount int
	hasCRD    bool
	uncertain bool     // it uses what no preview can know
	prepares  []string // the commands of its actions that change objects
}

func (s *source) archive() string {
	return fmt.Sprintf("zarf-package-%s-amd64-%s.tar.zst", s.Metadata.Name, s.Metadata.Version)
}

func (s *source) files() map[string]string {
	files := map[string]string{"zarf.yaml": jsonText(s.ZarfPackage)}
	maps.Copy(files, s.texts)
	for _, c := range s.Components {
		for _, chart := range c.Charts {
			maps.Copy(files, s.charts[chart.Name].files())
		}
		if len(c.Manifests) > 0 {
			files[c.Name+"-raw.yaml"] += s.charts[c.Name+"-raw"].rawText()
		}
	}
	return files
}

func jsonText(v any) string {
	text, _ := json.Marshal(v) // the generator makes nothing that JSON cannot hold
	return string(text)
}

// appValues is a values file that hands variables to the charts' templates.
const appValues = `app:
  replicas: ###ZARF_VAR_REPLICAS###
  existing: ###ZARF_VAR_EXISTING###
  password: "###ZARF_VAR_HIDDEN###"
  keepDays: 30
db:
  enabled: ###ZARF_VAR_DATABASE###
`

func newSource(d dice, name string) *source {
	s := &source{texts: map[string]string{"app.yaml": appValues}, charts: map[string]chart{}, uncertain: d.chance(15)}
	s.Kind = v1alpha1.ZarfPackageConfig
	s.Metadata = v1alpha1.ZarfMetadata{Name: name, Version: "1.0.0", Architecture: "amd64"}
	s.setDefaults(d)
	for i := range 1 + d.IntN(3) {
		s.Components = append(s.Components, s.component(d, fmt.Sprint("part", i), i == 0 || d.chance(30)))
	}
	return s
}

// setDefaults gives the package its variables, constants and own values.
func (s *source) setDefaults(d dice) {
	variable := func(v v1alpha1.Variable, value string) v1alpha1.InteractiveVariable {
		return v1alpha1.InteractiveVariable{Variable: v, Default: value}
	}
	s.Variables = []v1alpha1.InteractiveVariable{
		variable(v1alpha1.Variable{Name: "ONE"}, d.word()),
		variable(v1alpha1.Variable{Name: "TWO", Pattern: "^[^!]*$"}, d.word()),
		variable(v1alpha1.Variable{Name: "HIDDEN", Sensitive: true}, secret+d.pick("-old", "-new")),
		variable(v1alpha1.Variable{Name: "LINES", AutoIndent: true}, d.pick("first\nsecond", "only")),
		variable(v1alpha1.Variable{Name: "REPLICAS"}, d.pick("1", "2")),
		variable(v1alpha1.Variable{Name: "EXISTING"}, "false"),
		variable(v1alpha1.Variable{Name: "DATABASE"}, "true"),
		variable(v1alpha1.Variable{Name: "MODE"}, "quiet"),
	}
	s.Constants = []v1alpha1.Constant{{Name: "FIXED", Value: d.pick("c1", "c2", "7")}}
	s.Values = v1alpha1.ZarfValues{Files: []string{"own.yaml"}, Schema: "own.schema.json"}
	s.texts["own.yaml"] = jsonText(map[string]any{"left": d.values(1), "right": d.values(1), "count": d.IntN(3)})
	s.texts["own.schema.json"] = `{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"count": {"type": "integer"}}}`
}

// word returns a variable's value. YAML reads some as numbers, booleans or null where they are not quoted.
func (d dice) word() string {
	return d.pick("alpha", "beta", "42", "1.50", "true", "no", "", "two words", "010")
}

func (s *source) component(d dice, name string, required bool) v1alpha1.ZarfComponent {
	c := v1alpha1.ZarfComponent{Name: name, Required: &required, Default: !required && d.chance(15)}
	for i := range 1 + d.IntN(2) {
		if i == 0 || d.chance(50) {
			c.Charts = append(c.Charts, s.chart(d, fmt.Sprint(name, "-", i)))
			continue
		}
		c.Manifests = []v1alpha1.ZarfManifest{{Name: "raw", Namespace: s.Metadata.Name, Files: []string{name + "-raw.yaml"}, NoWait: true}}
		s.texts[name+"-raw.yaml"] = s.manifest(d, name)
		s.ensureChart(d, name+"-raw")
	}
	if s.uncertain && d.chance(50) {
		action := v1alpha1.ZarfComponentAction{Cmd: "echo made", SetVariables: []v1alpha1.Variable{{Name: d.pick("MADE", "ONE")}}}
		if d.chance(30) {
			action.SetValues = []v1alpha1.SetValue{{Key: ".left.made"}}
		}
		actions := &c.Actions.OnDeploy.Before
		if d.chance(50) {
			actions = &c.Actions.OnDeploy.After
		}
		*actions = append(*actions, action)
	}
	return c
}

func (s *source) chart(d dice, name string) v1alpha1.ZarfChart {
	s.ensureChart(d, name)
	c := v1alpha1.ZarfChart{Name: name, Version: s.charts[name].Version, Namespace: s.Metadata.Name, LocalPath: name, NoWait: true}
	if d.chance(25) {
		c.ServerSideApply = "false"
	}
	if d.chance(10) {
		c.SchemaValidation = new(false)
	}
	if d.chance(20) {
		c.ReleaseName = name + "-named"
	}
	for i := range d.IntN(3) {
		c.ValuesFiles = append(c.ValuesFiles, fmt.Sprint(name, "-", i, ".yaml"))
		s.texts[c.ValuesFiles[i]] = s.valuesFile(d)
	}
	if d.chance(75) {
		c.ValuesFiles = append(c.ValuesFiles, "app.yaml")
	}
	if d.chance(25) {
		c.TemplatedValuesFiles = []string{name + "-templated.yaml"}
		s.texts[c.TemplatedValuesFiles[0]] = s.template(d)
	}
	for _, variable := range d.some(15, "ONE", "HIDDEN", "UNDECLARED") {
		c.Variables = append(c.Variables, v1alpha1.ZarfChartVariable{Name: variable, Description: "-", Path: d.pick("v", "w.v")})
	}
	for _, from := range d.some(30, ".left", ".right", ".count") {
		mapping := v1alpha1.ZarfChartValue{SourcePath: from, TargetPath: ".count"}
		if from != ".count" {
			mapping.TargetPath = d.pick(".", ".m", ".m", ".n.deep")
			mapping.ExcludePaths = d.some(20, from+".a", from+".b")
		}
		c.Values = append(c.Values, mapping)
	}
	return c
}

// marker returns one of the things that Zarf fills into text.
func (s *source) marker(d dice) string {
	if s.uncertain && d.chance(25) {
		return d.pick("###ZARF_VAR_MADE###", "###ZARF_IPV6_ONLY###")
	}
	return d.pick("###ZARF_VAR_ONE###", "###ZARF_VAR_TWO###", "###ZARF_VAR_HIDDEN###", "###ZARF_VAR_UNDECLARED###", "###ZARF_CONST_FIXED###")
}

func (s *source) valuesFile(d dice) string {
	text := s.yaml(d, "", 2)
	if d.chance(15) {
		text += "---\n" + s.yaml(d, "", 1)
	}
	if d.chance(15) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return "# values\n" + text
}

func (s *source) yaml(d dice, indent string, depth int) string {
	var text strings.Builder
	for _, key := range d.some(55, append([]string{"dotted.key"}, keys...)...) {
		value := d.pick(" x", " y", " yes", " 1.0", " 0x10", " 12345678901234567890", " null", " {}", " [1, two]",
			" "+s.marker(d), ` "`+s.marker(d)+`"`, ` "at `+s.marker(d)+" and "+s.marker(d)+`"`, ` ["`+s.marker(d)+`"]`,
			" |\n"+indent+"  ###ZARF_VAR_LINES###")
		if depth > 0 && d.chance(35) {
			value = "\n" + s.yaml(d, indent+"  ", depth-1)
		}
		fmt.Fprintf(&text, "%s%s:%s\n", indent, key, value)
	}
	return text.String()
}

func (s *source) template(d dice) string {
	lines := []string{
		"a: {{ .Values.count }}",
		"b: {{ .Variables.ONE | default \"none\" | upper | quote }}",
		"c:\n  {{- toYaml .Values.right | nindent 2 }}",
		"{{- if eq .Variables.TWO \"alpha\" }}\nd: chosen\n{{- end }}",
		"e: {{ .Variables.HIDDEN | printf \"%s-more\" }}",
		"f: \"{{ .Pkg.Metadata.Version }} {{ .Constants.FIXED }} ###ZARF_VAR_TWO###\"",
		"g:\n{{- range $key, $_ := .Values.left }}\n  {{ $key }}: listed\n{{- end }}",
	}
	if s.uncertain {
		lines = append(lines, "h: x{{ randAlpha 8 }}", "i: {{ .State.Distro | quote }}")
	}
	return "# template\n" + strings.Join(d.some(50, lines...), "\n") + "\n"
}

// manifest returns ConfigMaps in which every key of data has a marker.
func (s *source) manifest(d dice, component string) string {
	var documents []string
	for i := range 1 + d.IntN(2) {
		documents = append(documents, fmt.Sprintf(
			"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s-raw-%d\ndata:\n  one: \"%s\"\n  two: 'is %s'\n  lines: |\n    ###ZARF_VAR_LINES###\n",
			component, i, s.marker(d), s.marker(d)))
	}
	return strings.Join(documents, "---\n")
}

// upgraded returns a second version, with a few things changed. The first is deployed in namespace.
func (s *source) upgraded(d dice, namespace string) *source {
	next := &source{texts: maps.Clone(s.texts), charts: maps.Clone(s.charts), partCount: s.partCount, hasCRD: s.hasCRD, uncertain: s.uncertain}
	_ = json.Unmarshal([]byte(jsonText(s.ZarfPackage)), &next.ZarfPackage) // a deep copy
	next.Metadata.Version = "2.0.0"
	for range d.IntN(2) {
		i := d.IntN(len(next.Components))
		c := &next.Components[i]
		switch d.IntN(7) {
		case 0:
			next.setDefaults(d)
		case 1:
			c.Charts[0].Namespace = s.Metadata.Name + "-moved"
		case 2:
			if i > 0 {
				next.Components = slices.Delete(next.Components, i, i+1)
			}
		case 3:
			if name := "added"; !slices.ContainsFunc(next.Components, func(c v1alpha1.ZarfComponent) bool { return c.Name == name }) {
				next.Components = append(next.Components, next.component(d, name, d.chance(50)))
			}
		default:
			*c = next.component(d, c.Name, i == 0 || c.IsRequired() != d.chance(15))
		}
	}

	for _, c := range next.Components {
		for i := range c.Charts {
			if d.chance(50) {
				next.bump(&c.Charts[i])
			}
		}
	}
	for range 1 + d.IntN(3) {
		command := next.changeTemplates(d, namespace)
		if command != "" && d.chance(35) {
			actions := &next.Components[0].Actions.OnDeploy.Before
			*actions = append(*actions, v1alpha1.ZarfComponentAction{Cmd: command})
			next.prepares = append(next.prepares, command)
		}
	}
	return next
}

// bump gives a chart a new version.
func (s *source) bump(c *v1alpha1.ZarfChart) {
	model := s.charts[c.Name]
	model.Version = "1.1.0"
	s.charts[c.Name] = model
	c.Version = model.Version
}
