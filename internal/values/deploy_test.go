package values

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/internal/render/marker"
)

// A trial is a package of one component, "c", whose first chart is "web", and what is given to it.
type trial struct {
	chart     string // more of that chart's definition
	more      string // more of the component's
	files     map[string]string
	values    string
	overrides map[string]string
	older     bool // the provider and its Zarf are the oldest that tf knows
}

func (c trial) deploy(t *testing.T) Deployment {
	t.Helper()
	var pkg v1alpha1.ZarfPackage
	definition := `
metadata: {name: p, version: "1"}
constants: [{name: FIXED, value: fixed}]
variables: [{name: PLAIN, default: plain, pattern: "^[a-z]+$"}, {name: LINES, default: "a\nb", autoIndent: true}, {name: FILE, default: x.pem, type: file}]
components:
- name: c
  charts:
  - {name: web, ` + c.chart + "}\n" + c.more
	if err := yaml.UnmarshalStrict([]byte(definition), &pkg); err != nil {
		t.Fatal(err)
	}
	in := Inputs{Overrides: map[Chart]*Tree{}, Values: parsed(t, c.values), Variables: map[string]Variable{
		"LATER":  {Unknown: true},
		"SECRET": {Value: "hunter2", Secret: true},
		"BROKEN": {Value: `a": [`},
	}}
	for chart, text := range c.overrides {
		in.Overrides[Chart{"c", chart}] = parsed(t, text)
	}
	files := func(name string) ([]byte, error) {
		if text, ok := c.files[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
	return Deploy(Job{Package: &pkg, Files: files, Inputs: in, Components: pkg.Components, MappedOnly: c.older, SharesValues: c.older})
}

// parsed reads YAML in which LATER is unknown.
func parsed(t *testing.T, text string) *Tree {
	t.Helper()
	tree, err := parseValuesFile(strings.ReplaceAll(text, "LATER", Blank))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// spelt writes differences as PATH=VALUE, with ? for an unknown value, - for none, and ! after a secret.
func spelt(differences []Difference) string {
	var words []string
	for _, d := range differences {
		value := "-"
		switch {
		case d.After == nil:
		case d.After.Unknown:
			value = "?"
		case d.After.Secret:
			value = d.After.JSON() + "!"
		default:
			value = d.After.JSON()
		}
		words = append(words, strings.Join(d.Path, ".")+"="+value)
	}
	return strings.Join(words, " ")
}

func file(text string) trial {
	return trial{chart: "valuesFiles: [v.yaml]", files: map[string]string{"c/values/web-0": text}}
}

func templated(text string) trial {
	return trial{chart: "templatedValuesFiles: [v.yaml]", files: map[string]string{"c/values/web-0": text}, values: "{known: {a: 1}, pair: {x: 1}, open: {a: LATER}}",
		more: "  - {name: other, values: [{sourcePath: ., targetPath: .}]}"}
}

func TestValuesOfAChart(t *testing.T) {
	for want, c := range map[string]trial{
		`a="plain" b="fixed" c="###ZARF_VAR_UNSET###"`: file("a: ###ZARF_VAR_PLAIN###\nb: ###ZARF_CONST_FIXED###\nc: '###ZARF_VAR_UNSET###'"),
		`a=true b=16`:                  file("\uFEFFa: yes\r\nb: 1\r\n--- # next\r\nb: 0x10\r\n"),
		`a="a\nb\n"`:                   file("a: |\n  ###ZARF_VAR_LINES###"),
		`a=? b=? c=? d=1`:              file("a: x###ZARF_VAR_LATER###\nb: [###ZARF_REGISTRY###]\nc: ###ZARF_VAR_FILE###\nd: 1"),
		`=?`:                           file("a: 1\n###ZARF_VAR_LATER###"),
		`a=? a.b=1`:                    file("a:\n  b: 1\n  ###ZARF_VAR_LATER###: 2"),
		`a="is hunter2"! b=1`:          file("a: is ###ZARF_VAR_SECRET###\nb: 1"),
		`u.(sensitive value)="admin"!`: file("u:\n  ###ZARF_VAR_SECRET###: admin"),

		`a="PLAIN" b.a=1`:      templated("a: {{ .Variables.PLAIN | upper }}\nb: {{- toYaml .Values.known | nindent 2 }}"),
		`a=? b=? c=? d=? e=1`:  templated("a: {{ .Variables.LATER | b64enc }}\nb: {{ randAlpha 3 }}\nc: {{ .State.Distro }}\nd: {{ $.Values.open.a }}\ne: {{ with .Values.known }}{{ .a }}{{ end }}"),
		`a=? a.b=2`:            templated("a:\n  b: 2\n  {{- toYaml .Values.open | nindent 2 }}"),
		`a="aHVudGVyMg=="!`:    templated(`a: {{ "###ZARF_VAR_SECRET###" | b64enc }}`),
		`a=420 b=3`:            templated(`{a: {{ int "0644" }}, b: {{ add "2.0" 1 }}}`), // as the real sprig computes them
		`(sensitive value)=1!`: templated("{{ .Variables.SECRET | upper }}: 1"),
		`b.x=1!`:               templated("{{ if .Variables.SECRET }}b: {{ toJson .Values.pair }}{{ end }}"),
		`a=1!`:                 templated("{{ if .Variables.SECRET }}a: 1{{ end }}"),

		// Each layer goes over the one before.
		`a="file" b="plain" c="default" d="given" e="override"`: {
			chart: `valuesFiles: [v.yaml], variables: [{name: PLAIN, path: b}, {name: PLAIN, path: c}],
				values: [{sourcePath: .web, targetPath: ., excludePaths: [.web.a]}]`,
			files:  map[string]string{"c/values/web-0": "{a: file, b: file}", "values.yaml": "web: {a: default, c: default, d: default}"},
			values: "web: {d: given, e: given}", overrides: map[string]string{"web": "e: override"},
		},
		`a=? b=? b.c=1`: {
			chart: "variables: [{name: PLAIN, path: a}], values: [{sourcePath: .made, targetPath: .b}]", overrides: map[string]string{"web": "b: {c: 1}"},
			more: "  actions: {onDeploy: {before: [{setVariables: [{name: PLAIN}], setValues: [{key: .made}]}]}}",
		},
		`a="plain"`: {chart: "variables: [{name: PLAIN, path: a}]", more: "  actions: {onDeploy: {after: [{setVariables: [{name: PLAIN}]}]}}"},
		// Zarf itself would never end on this one.
		`x.a.b=1 x.b=1`: {chart: "values: [{sourcePath: .v, targetPath: .x}, {sourcePath: .v, targetPath: .x.a}]", values: "v: {b: 1}"},
	} {
		d := c.deploy(t)
		if got := spelt(Diff(nil, d.Releases[0].Values)); got != want || len(d.Failures) > 0 || d.Releases[0].Problem != "" {
			t.Errorf("%+v:\ngot  %s %q %s\nwant %s", c, got, d.Failures, d.Releases[0].Problem, want)
		}
	}
}

func TestAnUnknownThatSteersATemplateHidesAllOfIt(t *testing.T) {
	for _, text := range []string{"{{ if .Variables.LATER }}a: 1{{ end }}", "{{ $x := .Values }}a: 1", `{{ define "x" }}{{ end }}a: 1{{ template "x" }}`} {
		if got := spelt(Diff(nil, templated(text).deploy(t).Releases[0].Values)); got != "=?" {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestAnOverrideReachesTheNextChartOnlyInAnOlderZarf(t *testing.T) {
	const mapping = "values: [{sourcePath: .shared, targetPath: .s}]"
	c := trial{chart: mapping, more: "  - {name: next, " + mapping + "}", values: "shared: {a: 1}", overrides: map[string]string{"web": "s: {a: 2}"}}
	for older, want := range map[bool]string{true: "s.a=2", false: "s.a=1"} {
		c.older = older
		if got := spelt(Diff(nil, c.deploy(t).Releases[1].Values)); got != want {
			t.Errorf("older = %t: got %s, want %s", older, got, want)
		}
	}
}

func TestWhatCannotBeReadIsNamedAndUnknown(t *testing.T) {
	levels := []string{"a0: &a0 [x, x]"}
	for i := range 9 {
		levels = append(levels, fmt.Sprintf("a%d: &a%[1]d [%s]", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9)))
	}
	bomb := strings.Join(levels, "\n")
	for _, c := range []struct {
		trial
		want  string
		fails bool
	}{
		{file(`a: "###ZARF_VAR_BROKEN###"`), "values file v.yaml of chart web is not valid YAML", true},
		{file("- hunter2"), "holds something other than a map", true},
		{file("a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200)), "past the limit", false},
		{file("a: " + strings.Repeat("[", 50_000)), "past the limit", false},
		{file(bomb), "past the limit", false},
		{file("a: " + strings.Repeat("x", marker.MaxLine)), "past Zarf's limit", false},
		{templated("a: {{ fail `hunter2` }}"), "is a Go template that fails", false},
		{templated("{{ range 90000 }}{{ indent 1000 `a` }}{{ end }}"), "past the limit of 16 MiB", false},
		{templated("{{ range 9000000000000 }}{{ continue }}{{ end }}"), "past the limit of 1000000 steps", false},
		{trial{chart: "values: [{sourcePath: .a, targetPath: .}]", files: map[string]string{"values.yaml": bomb}}, "values.yaml is past the limit", false},
	} {
		d := c.deploy(t)
		r := d.Releases[0]
		if !strings.Contains(r.Problem, c.want) || strings.Contains(r.Problem, "hunter2") || !r.Values.Unknown || c.fails != (len(d.Failures) > 0) {
			t.Errorf("want %q, got %q, failures %q, values %s", c.want, r.Problem, d.Failures, spelt(Diff(nil, r.Values)))
		}
	}
}

func TestFailures(t *testing.T) {
	schema := func(text, values string) trial {
		return trial{chart: "values: [{sourcePath: ., targetPath: .}]", files: map[string]string{"values.schema.json": text}, values: values}
	}
	manifest := func(text string) trial {
		return trial{more: "  manifests: [{name: m, files: [m.yaml]}]", files: map[string]string{"c/manifests/m-0.yaml": text}}
	}
	const numbers = `{"additionalProperties": {"type": "integer"}}`
	const choice = `{"if": {"properties": {"a": {"const": 1}}}, "else": {"properties": {"b": {"type": "integer"}}}}`
	for _, c := range []struct {
		trial
		want string
	}{
		{schema(numbers, "{a: 1}"), ""},
		{schema(numbers, "{a: hunter2}"), "its values fail the package's schema at a: Invalid type. Expected: integer, given: string"},
		{schema(numbers, "{a: LATER}"), ""},
		{schema(numbers, "{a: LATER, b: x}"), "its values fail the package's schema at b: Invalid type. Expected: integer, given: string"},
		{schema(choice, "{a: LATER, b: x}"), ""},
		{schema(`{"required": ["a"]}`, "{LATER: 1}"), ""},
		{manifest(`a: "###ZARF_VAR_BROKEN###"`), "with its variables filled in, file m.yaml of manifest m is not valid YAML"},
		{manifest(`a: '###ZARF_VAR_BROKEN###'`), ""},
		{manifest(`a: "###ZARF_VAR_LATER###`), ""},
		{trial{values: "{a: 1}"}, ""},
		{trial{values: "{a: 1}", older: true}, "no chart of the selected components takes the value a"},
		{trial{chart: "values: [{sourcePath: .a, targetPath: .b}]"}, "chart web cannot map .a to .b: nothing gives that value"},
	} {
		d := c.deploy(t)
		if got := strings.Join(d.Failures, "; "); got != c.want || d.Problem != "" {
			t.Errorf("%+v: %q, %s", c.trial, got, d.Problem)
		}
	}
	if d := schema(`{"$ref": "file:///dev/null"}`, "").deploy(t); d.Problem == "" || len(d.Failures) > 0 {
		t.Errorf("a schema that refers to a file gives %+v", d)
	}
}

func TestDiff(t *testing.T) {
	for _, c := range [][3]string{
		{"{a: 1, b: {c: [1, 2]}}", "{a: 1.0, b: {c: [1, 2]}}", ""},
		{"{a: 1, b: [1, 2]}", "{a: '1', b: [2, 1]}", `a="1" b=[2,1]`},
		{"{a: {b: 1, c: 2}}", "{a: 3}", "a.b=- a.c=- a=3"},
		{"{a: {}, b: {c: 1}}", "{a: {c: 1}, b: {}, d: {}}", "a.c=1 b.c=- d={}"},
		{"{a: {}, b: 1}", "{a: 1, b: {}}", "a=1 b={}"},
		{"{a: null}", "{b: null}", "a=- b=null"},
		{"{a: {b: 1}}", "{a: LATER}", "a=?"},
		{"{a: 1, b: 2}", "{LATER: 0, b: 2}", "=? a=?"},
		{"{a: 1}", "{}", ""}, // Helm keeps what it has
	} {
		live := parsed(t, c[0])
		if got := spelt(Diff(live, Upgraded(live, parsed(t, c[1])))); got != c[2] {
			t.Errorf("%s to %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestRawManifestsAreComparedWhereTheyHoldAVariable(t *testing.T) {
	const stored = `---
kind: ConfigMap
metadata: {name: old, labels: {zarf.dev/package: p}}
data: {a: old, b: old, c: "a\nb"}
---
kind: Secret
metadata: {name: s}
stringData: {a: old}
`
	for text, want := range map[string]string{
		"kind: ConfigMap\nmetadata: {name: old}\ndata: {a: new}":                          "",
		"kind: ConfigMap\nmetadata: {name: old}\ndata: {a: ###ZARF_VAR_PLAIN###, b: new}": `ConfigMap/old.data.a="plain"`,
		"kind: ConfigMap\nmetadata: {name: old}\ndata:\n  c: |\n    ###ZARF_VAR_LINES###": "",
		"kind: ConfigMap\nmetadata: {name: ###ZARF_VAR_PLAIN###}":                         `ConfigMap/plain.metadata.name="plain"`,
		"kind: ConfigMap\nmetadata: {name: ###ZARF_VAR_SECRET###}":                        `ConfigMap/(sensitive value).metadata.name="hunter2"!`,
		"kind: Secret\nmetadata: {name: s}\nstringData: {a: ###ZARF_VAR_PLAIN###}":        `Secret/s.stringData.a="plain"!`,
		"kind: Namespace\nmetadata: {name: ###ZARF_VAR_PLAIN###}":                         "",
		"kind: ConfigMap\n###ZARF_VAR_LATER###":                                           "=?",
	} {
		d := trial{more: "  manifests: [{name: m, files: [m.yaml]}]", files: map[string]string{"c/manifests/m-0.yaml": text}}.deploy(t)
		differences, err := DiffManifest(stored, d.Releases[1].Objects)
		if got := spelt(differences); got != want || err != nil {
			t.Errorf("%s\ngot %s, %v, want %s", text, got, err, want)
		}
	}
}
