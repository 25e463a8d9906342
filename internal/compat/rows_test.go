package compat_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/compat"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
	"github.com/tapguard/tapguard/internal/zarf"
)

// No Zarf after 0.84 is linked here, so these packages are laid out by hand, as its source says.
const (
	alpha = `apiVersion: zarf.dev/v1alpha1
kind: ZarfPackageConfig
metadata: {name: web, version: "1"}
components:
  - name: c
    required: true
    charts: [{name: h, namespace: web, version: 2.0.0, valuesFiles: [plain.yaml], templatedValuesFiles: [templated.yaml]}]
`
	beta = `---
apiVersion: zarf.dev/v1beta1
kind: ZarfPackageConfig
metadata: {name: web, version: "1"}
components:
  - name: c
    charts: [{name: h, namespace: web, valuesFiles: [{path: templated.yaml, enableTemplating: true}, {path: plain.yaml}]}]
`
	later = "---\napiVersion: zarf.dev/v1\nmetadata: {name: web}\n"

	templated = "{host: {{ .Values.host }}, last: templated}"
	plain     = "{braces: '{{ kept }}', last: plain}"
)

var (
	alphaFiles = map[string]string{"c/values/h-2.0.0-0": plain, "c/values/h-2.0.0-1": templated}
	betaFiles  = map[string]string{"c/values/h-0": templated, "c/values/h-1": plain}
)

func tarOf(t *testing.T, files map[string]string) string {
	t.Helper()
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for name, text := range files {
		if err := w.WriteHeader(&tar.Header{Name: name, Size: int64(len(text)), Mode: 0o600}); err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(w, text)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func sourceOf(t *testing.T, definition string, files map[string]string) fact.Source {
	t.Helper()
	location := zarf.Location{File: filepath.Join(t.TempDir(), "web.tar")}
	archive := tarOf(t, map[string]string{"zarf.yaml": definition, "components/c.tar": tarOf(t, files)})
	if err := os.WriteFile(location.File, []byte(archive), 0o600); err != nil {
		t.Fatal(err)
	}
	read := new(zarf.SourceReader).ReadAll(t.Context(), []zarf.Location{location}, nil)[location]
	if read.Err != nil {
		t.Fatal(read.Err)
	}
	return fact.Source{Package: read.Package, Files: read.Files}
}

// foresee returns the forecast of a create on an empty cluster, with a value that only a template reads.
func foresee(zarfVersion string, source fact.Source, components ...cty.Value) *forecast.Forecast {
	arguments := change.ArgumentsOf(cty.ObjectVal(map[string]cty.Value{
		"source":              cty.StringVal("web.tar"),
		"optional_components": cty.TupleVal(components),
		"values":              cty.ObjectVal(map[string]cty.Value{"host": cty.StringVal("a.example")}),
	}))
	planned := change.Package{Address: "uds_package.web", Creates: true, After: arguments}
	draft := forecast.Begin(forecast.Request{
		Changes:       change.Set{Packages: []change.Package{planned}},
		Provider:      compat.ForZarf(zarfVersion),
		ReadsReleases: true,
	})
	draft.AddSources(map[string]fact.Source{planned.Address: source})
	draft.AddCluster(fact.Cluster{UID: "uid", Reached: true, Listed: true}, nil)
	draft.AddReleases(map[fact.Release]fact.LiveRelease{{Namespace: "web", Name: "h"}: {}})
	return draft.Finish()
}

// severities returns that of each finding of deploy-would-fail.
func severities(v verdict.Verdict) []verdict.Severity {
	var found []verdict.Severity
	for _, finding := range v.Findings {
		if finding.Check == "deploy-would-fail" {
			found = append(found, finding.Severity)
		}
	}
	return found
}

func TestValuesFilesOfEachFormat(t *testing.T) {
	const lastIs = `braces="{{ kept }}" host="a.example" last=`
	for name, c := range map[string]struct {
		zarf   string
		source fact.Source
		want   string
	}{
		"v1alpha1 puts templated files last":      {"v1.0.0", sourceOf(t, alpha, alphaFiles), lastIs + `"templated"`},
		"v1beta1 keeps the declared order":        {"v0.88.0", sourceOf(t, alpha+beta, betaFiles), lastIs + `"plain"`},
		"an older Zarf goes by v1alpha1 for both": {"v0.84.0", sourceOf(t, alpha+beta, alphaFiles), lastIs + `"templated"`},
	} {
		outcome := foresee(c.zarf, c.source).Packages[0].Outcomes[0]
		var got []string
		for _, d := range outcome.Differences {
			got = append(got, strings.Join(d.Path, ".")+"="+d.After.JSON())
		}
		if strings.Join(got, " ") != c.want || outcome.Unreadable != "" {
			t.Errorf("%s: got %q, %s", name, got, outcome.Unreadable)
		}
	}
}

func TestAValueThatOnlyATemplateReads(t *testing.T) {
	for _, c := range []struct {
		zarf        string
		unvalidated bool
		want        []verdict.Severity
	}{
		{"v0.82.0", true, []verdict.Severity{verdict.Block}},
		{"v0.82.0", false, nil}, // a provider that refuses it does so during the plan
		{"v0.89.0", true, nil},
	} {
		source := sourceOf(t, alpha, alphaFiles)
		source.Unvalidated = c.unvalidated
		if got := severities(guard.Judge(foresee(c.zarf, source))); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestWhatIsNewerThanTheTableOnlyWarns(t *testing.T) {
	for _, c := range []struct {
		zarf, definition string
		want             verdict.Severity
		note             string
	}{
		{"v1.0.3", alpha + beta, verdict.Block, ""},
		{"v1.1.0", alpha + beta, verdict.Warn, "the provider has Zarf v1.1.0"},
		{"v1.0.3", alpha + beta + later, verdict.Warn, "a package is in a format that is newer than v1beta1"},
	} {
		v := guard.Judge(foresee(c.zarf, sourceOf(t, c.definition, betaFiles), cty.StringVal("no-such-component")))
		doubts := slices.DeleteFunc(v.Notes, func(note string) bool { return !strings.Contains(note, "only warn") })
		if !slices.Equal(severities(v), []verdict.Severity{c.want}) {
			t.Errorf("Zarf %s: got %+v", c.zarf, v.Findings)
		}
		if said := strings.Join(doubts, "\n"); len(doubts) > 1 || !strings.HasPrefix(said, c.note) || (said == "") != (c.note == "") {
			t.Errorf("Zarf %s: got the notes %q", c.zarf, doubts)
		}
	}
}
