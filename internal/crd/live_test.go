package crd

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/test/bed"
)

const (
	crdPath     = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.example.com"
	widgetPath  = "/apis/example.com/v1/widgets"
	widgetsKind = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:`

	lax    = widgetsKind + ` {type: object, x-kubernetes-preserve-unknown-fields: true}`
	strict = widgetsKind + `
          type: object
          properties:
            status: {type: object, properties: {phase: {type: string, enum: [Ready]}}}
            spec:
              type: object
              required: [name, mode, note]
              properties:
                name: {type: string, pattern: "^[a-zé]+$", minLength: 2, maxLength: 4}
                mode: {type: string, enum: [fast, safe], default: safe}
                note: {type: string, nullable: true, default: none}
                size: {type: integer, minimum: 1, maximum: 9, exclusiveMaximum: true}
                ratio: {type: number}
                "on": {type: boolean}
                port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                tags: {type: array, items: {type: string}, maxItems: 2, x-kubernetes-list-type: set}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [number, protocol]
                  items: {type: object, required: [number], properties: {number: {type: integer}, protocol: {type: string, default: TCP}}}
                limits: {type: object, additionalProperties: {type: integer}}
                bare: {type: object}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: integer}}}
                template: {type: object, x-kubernetes-embedded-resource: true, properties: {data: {type: string}}}`
)

// choices are the values that each field of a spec is given, in JSON. The first is a sound one.
var choices = map[string][]string{
	"name":     {`"ab"`, `"éééé"`, `"a"`, `"abcde"`, `"AB"`, `12`, `null`},
	"mode":     {`"fast"`, `"slow"`, `""`, `null`},
	"note":     {`"text"`, `null`, `true`},
	"size":     {`1`, `8`, `0`, `9`, `2.0`, `2.5`, `"2"`, `null`},
	"ratio":    {`0.5`, `3`, `"half"`},
	"on":       {`true`, `"true"`, `{}`},
	"port":     {`80`, `"http"`},
	"tags":     {`["a"]`, `[]`, `["a","b","c"]`, `[1]`, `"a"`},
	"ports":    {`[{"number":1}]`, `[{"number":1},{"number":1,"protocol":"UDP"}]`, `[{"protocol":"UDP"}]`, `[{"number":1,"other":2}]`},
	"limits":   {`{"a":1}`, `{"a":"b"}`, `{"a":null}`, `[]`},
	"bare":     {`{}`, `{"a":1}`},
	"free":     {`{"other":{"a":[1]}}`, `{"known":"a"}`},
	"template": {`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"},"data":"a"}`},
	"unknown":  {`null`, `1`},
}

// newWidget returns one with a few doubtful fields.
func newWidget(t *testing.T, dice *rand.Rand, name string) manifest.Object {
	spec := map[string]json.RawMessage{}
	for _, field := range slices.Sorted(maps.Keys(choices)) {
		switch roll := dice.IntN(12); {
		case roll == 0:
			spec[field] = json.RawMessage(choices[field][dice.IntN(len(choices[field]))])
		case field == "name" && roll > 1, field != "unknown" && roll > 6:
			spec[field] = json.RawMessage(choices[field][0])
		}
	}
	text, err := json.Marshal(spec)
	must(t, err)
	return parse(t, `{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "`+name+`"}, "status": {"phase": "Odd"}, "spec": `+string(text)+`}`)
}

func parse(t *testing.T, text string) manifest.Object {
	objects, err := manifest.Parse(text)
	must(t, err)
	return objects[0]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A server is a real API server, which is sent widgets.
type server struct {
	*testing.T
	cluster *bed.Cluster
}

func (s server) send(method, path string, object manifest.Object) ([]byte, error) {
	return s.cluster.Do(s.Context(), method, path, []byte(manifest.JSON(object)))
}

func (s server) create(widget manifest.Object, query string) ([]byte, error) {
	return s.send(http.MethodPost, widgetPath+query, widget)
}

// define sets the CRD, and waits until the server takes a name that is too long, or no longer does.
func (s server) define(crd string, takesLongName bool) {
	_, err := s.send(http.MethodPatch, crdPath, parse(s.T, crd))
	must(s.T, err)
	probe := parse(s.T, `{apiVersion: example.com/v1, kind: Widget, metadata: {name: probe}, spec: {name: toolong}}`)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if _, err := s.create(probe, "?dryRun=All"); (err == nil) == takesLongName {
			return
		}
	}
	s.Fatal("the server has not taken up the CRD")
}

func TestLiveAgreesWithTheServer(t *testing.T) {
	cluster, err := bed.StartCluster(t.Context())
	must(t, err)
	defer cluster.Close()
	s := server{t, cluster}
	dice := rand.New(rand.NewPCG(1, 2))
	schema, err := Compile(parse(t, strict), "example.com/v1")
	must(t, err)

	// These are stored while anything is allowed.
	s.define(lax, true)
	var stored []manifest.Object
	for i := range 100 {
		widget := newWidget(t, dice, "stored-"+manifest.JSON(i))
		_, err := s.create(widget, "")
		must(t, err)
		stored = append(stored, widget)
	}
	s.define(strict, false)

	refusals := map[string]int{}
	for range 500 {
		widget := newWidget(t, dice, "new")
		values := schema.ValueFaults(widget, false)
		if _, err := s.create(widget, "?dryRun=All"); (err != nil) != (len(values) > 0) {
			t.Errorf("to create %s, the server says %v, and the schema %v", manifest.JSON(widget["spec"]), err, values)
		}

		values, shape := schema.ValueFaults(widget, true), schema.ShapeFaults(widget)
		_, err := s.send(http.MethodPatch, widgetPath+"/new?dryRun=All&fieldValidation=Strict", widget)
		if (err != nil) != (len(values)+len(shape) > 0) {
			t.Errorf("to apply %s, the server says %v, and the schema %v and %v", manifest.JSON(widget["spec"]), err, values, shape)
		}
		refusals["value"] += min(len(values), 1)
		refusals["shape"] += min(len(shape), 1)
	}

	// Of an update, the schema may miss a fault, but must find no false one.
	for _, old := range stored {
		path := widgetPath + "/" + old.Key().Name
		text, err := cluster.Do(t.Context(), http.MethodGet, path, nil)
		must(t, err)
		live := parse(t, string(text))

		sound := old.With(manifest.PathOf("spec"), map[string]any{"name": "ab"})
		_, err = s.send(http.MethodPatch, path+"?dryRun=All", sound)
		stuck := schema.LiveShapeFaults(old)
		if (len(stuck) > 0) != strings.Contains(fmt.Sprint(err), "typed live object") {
			t.Errorf("to apply over %s, the server says %v, and the schema %v", manifest.JSON(old["spec"]), err, stuck)
		}
		refusals["live"] += min(len(stuck), 1)

		for _, field := range []string{"name", "size", "mode", "ports"} {
			at := manifest.PathOf("spec", field)
			widget := old.With(at, newWidget(t, dice, "other").Get(at))
			faults := schema.UpdateFaults(widget, old, live, false)
			_, err := s.send(http.MethodPut, path+"?dryRun=All", live.With(at, widget.Get(at)))
			if err == nil && len(faults) > 0 {
				t.Errorf("the server updates %s to %s, and the schema says %v", manifest.JSON(old["spec"]), manifest.JSON(widget["spec"]), faults)
			}
			refusals["update"] += min(len(faults), 1)
			if err == nil && len(schema.ValueFaults(widget, false)) > 0 {
				refusals["spared"]++
			}
		}
	}
	for _, sort := range []string{"value", "shape", "live", "update", "spared"} {
		if refusals[sort] < 10 {
			t.Errorf("only %d cases of %q", refusals[sort], sort)
		}
	}
	t.Log(refusals)
}
