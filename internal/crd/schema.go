// Package crd holds a custom resource to the schema of a CRD that the cluster does not have yet, so that no dry run can.
//
// It finds only what the API server is sure to refuse. It leaves out formats, CEL rules, and
// allOf, anyOf, oneOf and not. TestLiveAgreesWithTheServer holds it to a real server.
package crd

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/tapguard/tapguard/internal/manifest"
)

// A Schema is that of one version of a CRD. It is safe for concurrent use.
type Schema struct {
	root   node
	shape  managedfields.TypeConverter
	values *jsonschema.Schema
	// ignoresStatus is set if the status is a subresource, which the server drops from an object that it is sent.
	ignoresStatus bool
}

// Compile returns the schema that a CRD has for an API version. It fails for a CRD that the API server refuses too.
func Compile(crd manifest.Object, apiVersion string) (*Schema, error) {
	kind := crd.Defines()
	versions := crd.Items("spec", "versions")
	i := slices.IndexFunc(versions, func(v manifest.Object) bool { return kind.Group+"/"+v.Text("name") == apiVersion })
	if i < 0 {
		return nil, errors.New("the CRD has no such version")
	}
	given, hasSchema := versions[i].At("schema", "openAPIV3Schema").(map[string]any)
	if !hasSchema || crd.At("spec", "preserveUnknownFields") == true {
		return nil, errors.New("the CRD has no structural schema")
	}

	root := withObjectFields(certain(given))
	root["x-kubernetes-group-version-kind"] = []any{map[string]any{"group": kind.Group, "version": versions[i].Text("name"), "kind": kind.Name}}

	s := &Schema{root: root, ignoresStatus: versions[i].At("subresources", "status") != nil}
	var shapeErr, valuesErr error
	s.shape, shapeErr = compileShape(root)
	s.values, valuesErr = compileValues(root)
	if err := errors.Join(shapeErr, valuesErr); err != nil {
		return nil, err
	}
	return s, nil
}

func compileShape(root node) (managedfields.TypeConverter, error) {
	text, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	var model spec.Schema
	if err := json.Unmarshal(text, &model); err != nil {
		return nil, err
	}
	return managedfields.NewTypeConverter(map[string]*spec.Schema{"root": &model}, false)
}

func compileValues(root node) (*jsonschema.Schema, error) {
	const url = "urn:crd"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4) // OpenAPI 3.0 rests on it
	if err := compiler.AddResource(url, root); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
}

// A node is the schema of one value.
type node = map[string]any

// keywords are those of a node that hold whatever the server prunes from the object, or adds to it by default.
var keywords = []string{
	"type", "enum", "pattern", "minLength", "maxLength", "minItems", "maxItems",
	"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "default", "nullable",
	"x-kubernetes-preserve-unknown-fields", "x-kubernetes-list-type", "x-kubernetes-list-map-keys",
}

// anyObject allows every field.
var anyObject = node{"type": "object", "x-kubernetes-preserve-unknown-fields": true}

// certain returns the part of a node that can be judged from a manifest alone.
func certain(given node) node {
	if given["x-kubernetes-embedded-resource"] == true {
		return maps.Clone(anyObject)
	}
	n := node{}
	for _, keyword := range keywords {
		if value := given[keyword]; value != nil {
			n[keyword] = value
		}
	}
	if enum, _ := n["enum"].([]any); len(enum) == 0 || n["type"] == "object" || n["type"] == "array" {
		delete(n, "enum")
	}

	for _, keyword := range []string{"items", "additionalProperties"} {
		switch inner := given[keyword].(type) {
		case node:
			n[keyword] = certain(inner)
		case bool:
			n[keyword] = true
		}
	}
	if properties, hasAny := given["properties"].(node); hasAny {
		own := node{}
		for name, property := range properties {
			inner, _ := property.(node)
			own[name] = certain(inner)
		}
		n["properties"] = own
	}
	if names := required(given); len(names) > 0 {
		n["required"] = names
	}
	return n
}

// required returns the fields that a manifest must have: those that are required, and may not be null.
func required(given node) []any {
	listed, _ := given["required"].([]any)
	var names []any
	for _, item := range listed {
		name, _ := item.(string)
		field := fieldOf(given, name)
		if field != nil && !mayBeNull(field) && !slices.Contains(names, any(name)) {
			names = append(names, name)
		}
	}
	return names
}

// fieldOf returns the node of a field, or nil if the map's node has none for it.
func fieldOf(n node, name string) node {
	if field, isListed := manifest.Object(n).At("properties", name).(node); isListed {
		return field
	}
	other, _ := n["additionalProperties"].(node)
	return other
}

// mayBeNull reports whether the server takes a null, or puts a default in its place.
func mayBeNull(n node) bool { return n["nullable"] == true || n["default"] != nil }

// withObjectFields adds what every object has, whatever its CRD says.
func withObjectFields(root node) node {
	properties := node{}
	given, _ := root["properties"].(node)
	maps.Copy(properties, given)
	properties["apiVersion"] = node{"type": "string"}
	properties["kind"] = node{"type": "string"}
	properties["metadata"] = anyObject
	root["properties"] = properties
	return root
}
