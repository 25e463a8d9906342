package render

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/internal/fact"
)

// handedOn returns a renderer that has been given another's memory, as the check in flight is.
func handedOn(t *testing.T, from *Renderer) *Renderer {
	text, err := json.Marshal(from.Memory)
	must(t, err)
	r := newRenderer(t, limits{})
	must(t, json.Unmarshal(text, &r.Memory))
	return r
}

func remembering(t *testing.T) *Renderer {
	r := newRenderer(t, limits{})
	r.Memory = new(Memory)
	return r
}

func TestARememberedJobNeedsNoChild(t *testing.T) {
	job := jobOf(t, printing(`{{ range .Values }}{{ . }} {{ end }}{{ randAlpha 4 }}`))
	job.Values = map[string]any{"a": 1e6, "b": int64(1e6), "c": "\xff", "d": true, "e": nil}
	first := remembering(t)
	want := sound(t, first.Render(t.Context(), job, nothingFound))

	second := handedOn(t, first)
	for range 10 { // Go walks a map in another order each time
		got := second.Render(t.Context(), job, nothingFound)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
		clear(got.Objects[0]) // what a caller does to its copy must not reach the next
	}
	if len(second.idle) > 0 {
		t.Error("a child was started")
	}
}

func TestAnotherJobIsRenderedAnew(t *testing.T) {
	const template = `{{ .Values.a }} {{ .Release.Revision }} {{ .Capabilities.KubeVersion }} ###ZARF_VAR_A###`
	for name, change := range map[string]func(*fact.RenderJob){
		"chart":      func(job *fact.RenderJob) { job.Chart = jobOf(t, printing("other")).Chart },
		"value type": func(job *fact.RenderJob) { job.Values = map[string]any{"a": int64(1e6)} },
		"revision":   func(job *fact.RenderJob) { job.Revision = 7 },
		"cluster":    func(job *fact.RenderJob) { job.API.Version.GitVersion = "v1.99.0" },
		"variable":   func(job *fact.RenderJob) { job.Markers = map[string]fact.Marker{"###ZARF_VAR_A###": {Value: "a"}} },
	} {
		job := jobOf(t, printing(template))
		job.Values = map[string]any{"a": 1e6}
		r := remembering(t)
		before := sound(t, r.Render(t.Context(), job, nothingFound))

		change(&job)
		got := r.Render(t.Context(), job, nothingFound)
		if diff := cmp.Diff(inProcess(job, nothingFound), got); diff != "" || cmp.Equal(before, got) {
			t.Errorf("another %s gives %v: %s", name, got.Objects, diff)
		}
	}
}

func TestALookupIsMadeAgain(t *testing.T) {
	job := jobOf(t, printing(`{{ (lookup "v1" "Secret" "shop" "db").size }}`))
	r := remembering(t)
	for _, size := range []string{"small", "large"} {
		got := r.Render(t.Context(), job, func(fact.Ref) fact.Found { return fact.Found{Objects: objectsOf(t, "size: "+size)} })
		if text := sound(t, got).Objects[0].Text("data", "text"); text != size {
			t.Errorf("got %q, want %q", text, size)
		}
	}
}

func TestAMemoryIsBounded(t *testing.T) {
	var m Memory
	m.put("first", make([]byte, maxMemory-1))
	m.put("second", make([]byte, 2))
	if m.renderings["first"] == nil || m.renderings["second"] != nil {
		t.Errorf("it holds %d bytes", m.size)
	}
}
