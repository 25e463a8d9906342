package render

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/render/marker"
)

// A sample is a file in testdata: one release, and what the real Zarf made of it. outside_test.go records that.
//
//	chart/ or raw/   the chart's files, or the raw manifests
//	values.yaml      the package's values for the chart
//	cluster.yaml     objects that exist beforehand
//	options.yaml     the exported fields below
//	recorded/N/      after deployment N: manifest.yaml, hooks.yaml and namespaces.yaml, or else failed
//
// Its name is that of its package and its namespace.
type sample struct {
	Revisions int  // how often it is deployed, if more than once
	Override  bool // its namespace is given as an override
	Connected bool
	Wait      bool // Zarf waits for its objects, and so for its CRDs to be served

	name, path string
	archive    *txtar.Archive
}

// variables are those of every sample's package.
var variables = map[string]fact.Marker{
	"###ZARF_VAR_DOMAIN###": {Value: "example.com"},
	"###ZARF_VAR_NESTED###": {Value: "in ###ZARF_VAR_DOMAIN###"},
	"###ZARF_VAR_LINES###":  {Value: "one: a\ntwo: b", AutoIndent: true},
}

func samples(t *testing.T) []sample {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	var all []sample
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		s := sample{Revisions: 1, name: strings.TrimSuffix(filepath.Base(path), ".txtar"), path: path, archive: archive}
		must(t, yaml.UnmarshalStrict([]byte(s.text("options.yaml")), &s))
		all = append(all, s)
	}
	return all
}

// under returns the files whose names have a prefix, without that prefix.
func (s sample) under(prefix string) []txtar.File {
	var files []txtar.File
	for _, file := range s.archive.Files {
		if name, found := strings.CutPrefix(file.Name, prefix); found {
			files = append(files, txtar.File{Name: name, Data: file.Data})
		}
	}
	return files
}

func (s sample) text(name string) string {
	for _, file := range s.under(name) {
		return string(file.Data)
	}
	return ""
}

// chart returns nil for raw manifests.
func (s sample) chart() []txtar.File {
	files := s.under("chart/")
	if files != nil && s.text("chart/Chart.yaml") == "" {
		files = append(files, txtar.File{Name: "Chart.yaml", Data: []byte("apiVersion: v2\nname: web\nversion: 1.0.0\n")})
	}
	return files
}

func (s sample) job(t *testing.T, revision int) fact.RenderJob {
	t.Helper()
	job := fact.RenderJob{
		Release:     fact.NewRelease(s.name, "web"),
		Revision:    revision,
		Values:      valuesOf(t, s.text("values.yaml")),
		API:         testAPI,
		Markers:     variables,
		Package:     s.name,
		IgnoreAgent: s.Connected,
	}
	if s.Override {
		job.NamespaceOverride = s.name
	}
	if files := s.chart(); files != nil {
		job.Chart = pack(t, files)
		return job
	}

	job.RawChart, job.Release.Name = fact.RawChartName(s.name, "main", "web"), fact.RawReleaseName(s.name, "main", "web")
	for i, file := range s.under("raw/") {
		text, err := marker.Fill(string(file.Data), variables)
		must(t, err)
		job.Raw = append(job.Raw, fact.RawFile{Name: fmt.Sprintf("web-%d.yaml", i), Text: text})
	}
	return job
}

func (s sample) render(t *testing.T, revision int) fact.Rendering {
	t.Helper()
	return inProcess(s.job(t, revision), func(ref fact.Ref) fact.Found {
		return fact.Found{Objects: slices.DeleteFunc(objectsOf(t, s.text("cluster.yaml")), func(o manifest.Object) bool {
			key := o.Key()
			return key.Kind.Name != ref.Resource.Kind || key.Namespace != ref.Namespace || ref.Name != "" && key.Name != ref.Name
		})}
	})
}

func TestTheOutputIsWhatTheRealZarfStored(t *testing.T) {
	for _, s := range samples(t) {
		for revision := 1; revision <= s.Revisions; revision++ {
			t.Run(fmt.Sprint(s.name, "/", revision), func(t *testing.T) {
				recorded := func(name string) string { return s.text(fmt.Sprintf("recorded/%d/%s", revision, name)) }
				got := s.render(t, revision)
				if recorded("failed") != "" {
					if got.Failure.Summary == "" {
						t.Errorf("no failure is foretold, but Zarf says: %s", recorded("failed"))
					}
					return
				}
				want := fact.Output{
					Objects:    objectsOf(t, recorded("manifest.yaml")),
					Hooks:      objectsOf(t, recorded("hooks.yaml")),
					Namespaces: objectsOf(t, recorded("namespaces.yaml")),
				}
				if diff := cmp.Diff(want, sound(t, got).Output); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}
