package zarf

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"

	"github.com/tapguard/tapguard/internal/fact"
)

const twoComponents = "metadata: {name: a}\ncomponents: [{name: web}, {name: bare}]"

func TestAnArchiveGivesItsSmallFiles(t *testing.T) {
	chart := gzipped("a: ###ZARF_VAR_IN_CHART###\n")
	web := tarOf(t,
		"web/charts/web.tgz", string(chart),
		"web/files/1/conf", "{{ .Values.a }}",
		"web/files/0/conf", "{{ .Variables.IN_FILE }}",
		"web/repos/pack", "###ZARF_VAR_NOT_SEARCHED###",
		"web/values/web-0", "a: 1",
		"web/values/web-1", strings.Repeat("#", maxValuesFile+1),
		"elsewhere/values/web-0", "b: 2")
	plain := tarOf(t, "components/web.tar", string(web), "components/cut.tar", string(web[:530]), "values.yaml", "c: 3", "zarf.yaml.sig", "", "zarf.yaml", twoComponents)
	want := &fact.Files{
		ByName: map[string]fact.File{
			"values.yaml":        {Text: []byte("c: 3")},
			"web/charts/web.tgz": {Text: chart, Variables: []string{"IN_CHART"}},
			"web/files/1/conf":   {Text: []byte("{{ .Values.a }}")},
			"web/files/0/conf":   {Variables: []string{"IN_FILE"}},
			"web/values/web-0":   {Text: []byte("a: 1")},
			"web/values/web-1":   {Problem: "is larger than the limit of 2 MiB"},
		},
		Components: map[string]string{"bare": "", "cut": "its component's archive is damaged", "web": ""},
		Signed:     true,
	}
	for _, archive := range [][]byte{plain, compressed(t, plain)} {
		contents, err := scanArchive(t.Context(), io.NewSectionReader(bytes.NewReader(archive), 0, int64(len(archive))))
		must(t, err)
		if !reflect.DeepEqual(contents.Files, want) {
			t.Errorf("got  %+v\nwant %+v", contents.Files, want)
		}
	}
}

func TestSlowFilesPastTheLimitAreNamed(t *testing.T) {
	var files []string
	for i := range maxKept/maxManifest + 1 {
		files = append(files, fmt.Sprint("web/manifests/", i), strings.Repeat("#", maxManifest))
	}
	contents, err := scanTar(bytes.NewReader(tarOf(t, "components/web.tar", string(tarOf(t, files...)), "zarf.yaml", twoComponents)))
	must(t, err)
	if problem := contents.Files.Components["web"]; !strings.Contains(problem, "limit of 64 MiB") || len(contents.Files.ByName) > 0 {
		t.Errorf("%q, keeping %d files", problem, len(contents.Files.ByName))
	}
}

// counted counts the bytes that a handler gets to write.
type counted struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (c counted) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

func TestOnlyTheSmallFilesOfALargeLayerAreFetched(t *testing.T) {
	blobs := map[string][]byte{}
	var manifest ocispec.Manifest
	for title, data := range map[string][]byte{
		"zarf.yaml":          []byte(twoComponents),
		"images/blobs/layer": []byte("never asked for"),
		"components/web.tar": tarOf(t, "web/repos/pack", strings.Repeat("x", maxPicked+1), "web/values/web-0", "a: 1"),
	} {
		layer := content.NewDescriptorFromBytes("", data)
		layer.Annotations = map[string]string{ocispec.AnnotationTitle: title}
		manifest.Layers, blobs[layer.Digest.String()] = append(manifest.Layers, layer), data
	}
	blobs["1"], _ = json.Marshal(manifest)

	var served atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		blob := blobs[path.Base(r.URL.Path)]
		if bytes.HasPrefix(blob, []byte("never")) {
			t.Error("an image was fetched")
		}
		w.Header().Set("Content-Type", ocispec.MediaTypeImageManifest)
		http.ServeContent(counted{w, &served}, r, "", time.Time{}, bytes.NewReader(blob))
	}))
	defer server.Close()

	t.Setenv("DOCKER_CONFIG", t.TempDir())
	patient := Env{Dir: ".", Getenv: ambient.Getenv}
	reader, l := new(SourceReader), patient.Locate("oci://"+server.Listener.Addr().String()+"/a:1", plainHTTP)
	outcome := reader.ReadAll(t.Context(), []Location{l}, nil)[l]
	must(t, outcome.Err)
	reader.AddComponents(t.Context(), map[*fact.Files][]string{outcome.Files: {"web", "bare"}})
	if got := fmt.Sprintf("%s %v", outcome.Files.ByName["web/values/web-0"].Text, outcome.Files.Components); got != "a: 1 map[bare: web:]" {
		t.Error(got)
	}
	if served.Load() > maxPicked/2 {
		t.Errorf("%d bytes were served", served.Load())
	}
}
