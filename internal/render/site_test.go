package render

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
)

var testAPI = fact.API{
	Version: fact.KubeVersion{GitVersion: "v1.34.1", Major: "1", Minor: "34"},
	Resources: []fact.Resource{
		{APIVersion: "v1", Kind: "ConfigMap", Plural: "configmaps", Namespaced: true},
		{APIVersion: "v1", Kind: "Secret", Plural: "secrets", Namespaced: true},
		{APIVersion: "v1", Kind: "Namespace", Plural: "namespaces"},
		{APIVersion: "apps/v1", Kind: "Deployment", Plural: "deployments", Namespaced: true},
		{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Plural: "customresourcedefinitions"},
	},
	Unlisted: []string{"metrics.k8s.io/v1beta1"},
}

// pack returns the archive of a chart's files.
func pack(t testing.TB, files []txtar.File) []byte {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipped)
	for _, file := range files {
		headerErr := writer.WriteHeader(&tar.Header{Name: "chart/" + file.Name, Size: int64(len(file.Data)), Mode: 0o644})
		_, err := writer.Write(file.Data)
		must(t, errors.Join(headerErr, err))
	}
	must(t, errors.Join(writer.Close(), zipped.Close()))
	return archive.Bytes()
}

// jobOf returns the first install of a chart, whose files are given as a txtar. It is named web, unless it has its own Chart.yaml.
func jobOf(t testing.TB, files string) fact.RenderJob {
	t.Helper()
	if !strings.Contains(files, "-- Chart.yaml --") {
		files = "-- Chart.yaml --\napiVersion: v2\nname: web\nversion: 1.0.0\n" + files
	}
	return fact.RenderJob{
		Chart:    pack(t, txtar.Parse([]byte(files)).Files),
		Release:  fact.Release{Namespace: "shop", Name: "web"},
		Revision: 1,
		API:      testAPI,
		Package:  "store",
	}
}

// printing returns the files of a chart whose one ConfigMap holds what a template prints.
func printing(template string) string {
	return `
-- templates/_print.tpl --
{{ define "print" }}` + template + `{{ end }}
-- templates/map.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: printed}
data: {text: {{ include "print" . | quote }}}
`
}

func printed(t testing.TB, output fact.Output) string {
	t.Helper()
	if len(output.Objects) != 1 {
		t.Fatalf("got %d objects, want one", len(output.Objects))
	}
	return output.Objects[0].Text("data", "text")
}

func nothingFound(fact.Ref) fact.Found { return fact.Found{} }

// inProcess renders a job without a child.
func inProcess(job fact.RenderJob, lookup fact.Lookup) fact.Rendering {
	var archive digest
	if job.Chart != nil {
		archive = sha256.Sum256(job.Chart)
	}
	return new(worker).render(archive, job, lookup)
}

// sound fails the test unless the release would be deployed.
func sound(t testing.TB, r fact.Rendering) fact.Rendering {
	t.Helper()
	if r.Problem != "" || r.Failure != (fact.Failure{}) {
		t.Fatalf("problem %q, failure %+v", r.Problem, r.Failure)
	}
	return r
}

func valuesOf(t testing.TB, text string) map[string]any {
	t.Helper()
	var values map[string]any
	must(t, yaml.Unmarshal([]byte(text), &values))
	return values
}

func objectsOf(t testing.TB, text string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Parse(text)
	must(t, err)
	return objects
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
