package crd

import (
	"testing"

	"github.com/tapguard/tapguard/internal/manifest"
)

// A chart can hold any CRD and any object. Judging one must not crash, and must leave the object as it is.
func FuzzSchema(f *testing.F) {
	const spec = `{a: [{b: 1}, {b: 1}, null], c: {d: null}, e: 1.5}`
	for _, schema := range []string{
		`{type: object, properties: {a: {type: array}, c: {type: object, additionalProperties: false}}}`,
		`{type: object, properties: {a: {type: array, items: [{}]}, e: {type: [string]}}, required: [a, a, 1]}`,
		`{properties: {a: {type: array, x-kubernetes-list-type: map, items: {type: string}}, e: {pattern: "("}}}`,
		`{properties: {a: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [b], items: {type: object}}}}`,
		`{properties: {a: {type: array, x-kubernetes-list-type: set, items: {type: object}}, c: 1, e: {enum: [1, 1]}}}`,
		`{type: object, additionalProperties: {type: integer, minimum: a, $ref: "file:///etc/hostname"}}`,
	} {
		f.Add(schema, spec)
	}
	f.Fuzz(func(t *testing.T, schemaText, specText string) {
		definitions, crdErr := manifest.Parse(widgetsKind + " {type: object, properties: {spec: " + schemaText + "}}")
		widgets, widgetErr := manifest.Parse("{apiVersion: example.com/v1, kind: Widget, spec: " + specText + "}")
		if crdErr != nil || widgetErr != nil || len(definitions) == 0 || len(widgets) == 0 {
			return
		}
		schema, err := Compile(definitions[0], "example.com/v1")
		if err != nil {
			return
		}
		widget := widgets[0]
		before := manifest.JSON(widget)
		schema.ShapeFaults(widget)
		schema.LiveShapeFaults(widget)
		if faults := schema.UpdateFaults(widget, widget, widget, true); len(faults) > 0 {
			t.Errorf("an object that stays as it is has %v", faults)
		}
		if after := manifest.JSON(widget); after != before {
			t.Errorf("%s became %s", before, after)
		}
	})
}
