package render

import (
	"crypto/sha256"
	"encoding/base64"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/internal/fact"
)

const canary = "s3cr3t-canary"

func TestFailures(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
	const schema = `{"required": ["host"], "properties": {"password": {"type": "integer"}, "users": {"additionalProperties": false}}}`
	for files, want := range map[string]string{
		"-- Chart.yaml --\nname: web": "Helm cannot load the chart",
		"-- Chart.yaml --\napiVersion: v2\nname: web\nversion: 1.0.0\nkubeVersion: <1.30": "the chart requires kubeVersion <1.30, and the cluster runs v1.34.1",

		"-- templates/a.yaml --\n\n{{ if }}":                                "the template web/templates/a.yaml cannot be parsed at line 2",
		"-- templates/a.yaml --\n{{ fail .Values.password }}":               "the template web/templates/a.yaml fails at line 1",
		"-- templates/a.yaml --\n{{ required \"set a: host\" .Values.no }}": "the template web/templates/a.yaml fails at line 1: set a: host",
		"-- templates/a.yaml --\n{{ .Values.no.more }}":                     "the template web/templates/a.yaml fails at line 1: .Values.no is not set",
		"-- templates/a.yaml --\n{{ include \"labels\" . }}":                `the template web/templates/a.yaml fails at line 1: the chart defines no template "labels"`,
		"-- templates/a.yaml --\n{{ include .Values.password . }}":          "the template web/templates/a.yaml fails at line 1",
		"-- templates/NOTES.txt --\n{{ fail \"no\" }}":                      "the template web/templates/NOTES.txt fails at line 1: no",
		"-- templates/a.yaml --\n{{ randAlpha 3 | fail }}":                  "the template web/templates/a.yaml fails at line 1",
		"-- templates/a.yaml --\n{{ lookup \"no.io/v1\" \"A\" \"\" \"\" }}": "the template web/templates/a.yaml fails at line 1",
		printing(`{{ tpl (print "{{" .Values.password) . }}`):               "the template web/templates/map.yaml fails at line 4",

		"-- values.schema.json --\n" + schema: "the values do not meet web/values.schema.json: host (required), password (type), users.ann (not allowed)",
		"-- values.schema.json --\n{":         "web/values.schema.json is not a valid schema",
		"-- crds/empty.yaml --\n# nothing":    "web/crds/empty.yaml is not valid YAML, or holds no object",

		"-- templates/a.yaml --\na: {{ .Values.password }}: b":              "web/templates/a.yaml does not render as valid YAML",
		"-- templates/a.yaml --\na: {{ .Values.password }}":                 "web/templates/a.yaml renders an object that has no kind",
		"-- templates/a.yaml --\nkind: A":                                   "web/templates/a.yaml renders an object that has no apiVersion",
		"-- templates/a.yaml --\n" + head + "  annotations: {port: 80}":     "web/templates/a.yaml renders an object with an annotation that is not a string",
		"-- templates/a.yaml --\n" + head + "data: {a: '###ZARF_VAR_Q###'}": "web/templates/a.yaml does not render as a valid manifest, once Zarf has filled in its variables",
		"-- templates/a.yaml --\n" + head + "spec: {template: text}":        "web/templates/a.yaml renders an object that Zarf cannot label: its pod template's labels are not a map of strings",
		"-- templates/a.yaml --\n" + head + `a: {{ repeat 1048576 "x" }}`:   "web/templates/a.yaml, once rendered, has a line past Zarf's limit of 1 MiB. Zarf would drop that line and all that follows",
	} {
		job := jobOf(t, files)
		job.Values = map[string]any{"password": canary, "users": map[string]any{"ann": 1}}
		job.Markers = map[string]fact.Marker{"###ZARF_VAR_Q###": {Value: canary + "'"}}
		got := inProcess(job, nothingFound)
		if got.Failure.Summary != want || got.Failure.Message == "" || got.Problem != "" {
			t.Errorf("%s\ngot  %q, problem %q\nwant %q", files, got.Failure, got.Problem, want)
		}
	}
}

func TestWhatOnlyAnInstallOrASchemaCheckStopsAt(t *testing.T) {
	job := jobOf(t, "-- crds/empty.yaml --\n-- values.schema.json --\nfalse\n")
	job.Revision, job.SkipSchema = 2, true
	sound(t, inProcess(job, nothingFound))
}

func TestASchemaReadsNothingOutsideItself(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()
	for ref, want := range map[string][]string{server.URL: {"web"}, "other.json": {"web"}, "urn:any": nil} {
		got := sound(t, inProcess(jobOf(t, "-- values.schema.json --\n{\"$ref\": \""+ref+"\"}"), nothingFound))
		if !slices.Equal(got.UncheckedSchemas, want) {
			t.Errorf("%s: unchecked %q, want %q", ref, got.UncheckedSchemas, want)
		}
	}
}

func TestLookups(t *testing.T) {
	job := jobOf(t, printing(`{{ $s := lookup "v1" "Secret" "shop" "db" }}{{ $_ := set $s.data "a" "changed" }}`+
		`{{ (lookup "v1" "Secret" "shop" "db").data.a }} {{ len (lookup "v1" "Namespace" "ignored" "").items }}`))
	var asked []string
	got := sound(t, inProcess(job, func(ref fact.Ref) fact.Found {
		asked = append(asked, ref.Resource.Plural+"/"+ref.Namespace+"/"+ref.Name)
		return fact.Found{Objects: objectsOf(t, "data: {a: live}")}
	}))
	if text := printed(t, got.Output); text != "live 1" {
		t.Errorf("printed %q", text)
	}
	if want := []string{"secrets/shop/db", "namespaces//"}; !slices.Equal(asked, want) {
		t.Errorf("asked %q, want %q", asked, want)
	}
}

func TestALookupWithoutAnAnswerIsNoFailure(t *testing.T) {
	forbidden := func(fact.Ref) fact.Found { return fact.Found{Problem: "it is forbidden", Forbidden: true} }
	for template, want := range map[string]fact.Rendering{
		`{{ lookup "v1" "Secret" "shop" "db" }}`:                   {Problem: "a template's lookup of secrets failed: it is forbidden", Forbidden: true},
		`{{ lookup "metrics.k8s.io/v1beta1" "PodMetrics" "" "" }}`: {Problem: "a template looks up a kind in metrics.k8s.io/v1beta1, whose server does not answer"},
	} {
		got := inProcess(jobOf(t, printing(template)), forbidden)
		got.Defaults = nil
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", template, diff)
		}
	}
}

// Helm changes a chart as it enables subcharts, and a template can change its values.
func TestAJobLeavesNothingBehindForTheNext(t *testing.T) {
	job := jobOf(t, `
-- Chart.yaml --
apiVersion: v2
name: web
version: 1.0.0
dependencies: [{name: db, version: 1.0.0, alias: store, condition: store.enabled, import-values: [{child: ports, parent: ports}]}]
-- values.yaml --
counts: {runs: 0}
-- charts/db/Chart.yaml --
apiVersion: v2
name: db
version: 1.0.0
-- charts/db/values.yaml --
ports: {sql: 5432}
`+printing(`{{ $_ := set .Values.counts "runs" (add1 .Values.counts.runs) }}{{ .Values.counts.runs }} {{ .Values.ports }} ###ZARF_VAR_A###`))

	var w worker
	archive := sha256.Sum256(job.Chart)
	for _, step := range []struct{ values, pkg, marker, want string }{
		{"store: {enabled: true}", "a", "x", "1 map[sql:5432] x"},
		{"store: {enabled: false}", "a", "x", "1  x"},
		{"store: {enabled: true}", "b", "y", "1 map[sql:5432] y"},
	} {
		job.Values, job.Package = valuesOf(t, step.values), step.pkg
		job.Markers = map[string]fact.Marker{"###ZARF_VAR_A###": {Value: step.marker}}
		got := sound(t, w.render(archive, job, nothingFound))
		if text := printed(t, got.Output); text != step.want || got.Objects[0].Label("zarf.dev/package") != step.pkg {
			t.Errorf("%+v: printed %q in %v", step, text, got.Objects[0])
		}
		if diff := cmp.Diff(valuesOf(t, "runs: 0"), got.Defaults["counts"]); diff != "" {
			t.Errorf("the defaults: %s", diff)
		}
		job.Chart = nil
	}
}

func TestMarkersAreListedEvenAfterAFailure(t *testing.T) {
	job := jobOf(t, "-- templates/a.yaml --\nb: ###ZARF_VAR_B###\na: '###ZARF_REGISTRY### ###ZARF_VAR_B###'\n-- templates/NOTES.txt --\n###ZARF_VAR_NOTE###")
	got := inProcess(job, nothingFound)
	if want := []string{"###ZARF_REGISTRY###", "###ZARF_VAR_B###"}; !slices.Equal(got.Markers, want) || got.Failure.Summary == "" {
		t.Errorf("markers %q, failure %q", got.Markers, got.Failure)
	}
}

func TestStoredSize(t *testing.T) {
	noise := make([]byte, 800<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	text := base64.StdEncoding.EncodeToString(noise)

	if got := sound(t, inProcess(jobOf(t, "-- files/a --\n"+text), nothingFound)).StoredSize; got < 1<<20 || got > 1500<<10 {
		t.Errorf("800 KiB of noise take %d bytes", got)
	}
	for _, files := range []string{
		"-- files/a --\n" + strings.Repeat("x", len(text)),
		"-- charts/db/Chart.yaml --\nname: db\nversion: 1.0.0\n-- charts/db/files/a --\n" + text,
	} {
		if got := sound(t, inProcess(jobOf(t, files), nothingFound)).StoredSize; got != 0 {
			t.Errorf("%.30q takes %d bytes", files, got)
		}
	}
}

func TestOutputPastTheLimit(t *testing.T) {
	got := inProcess(jobOf(t, "-- templates/a.yaml --\n{{ repeat 33554433 \"x\" }}"), nothingFound)
	if want := "the rendered text is larger than the limit of 32 MiB"; got.Problem != want {
		t.Errorf("problem %q, want %q", got.Problem, want)
	}
}
