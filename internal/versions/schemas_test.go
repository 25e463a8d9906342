package versions

import (
	"strings"
	"testing"

	"github.com/tapguard/tapguard/patcher"
)

const schemaExport = `{"provider_schemas": {
  "a.example/acme/t": {"resource_schemas": {"t_x": {"block": {"attributes": {"private": {"type": "string", "optional": true}}}}}},
  "registry.opentofu.org/acme/t": {
    "provider": {"block": {"attributes": {"region": {"type": "string", "required": true}}}},
    "data_source_schemas": {"t_x": {"block": {"attributes": {"tags": {"type": ["map", "string"], "computed": true}}}}},
    "resource_schemas": {"t_x": {"block": {
      "attributes": {
        "tags":  {"type": ["map", "string"], "optional": true, "computed": true},
        "any":   {"type": "dynamic", "optional": true},
        "ports": {"type": ["list", ["object", {"number": "number"}]], "optional": true},
        "vars":  {"optional": true, "nested_type": {"nesting_mode": "set", "attributes": {"name": {"type": "string", "required": true}}}},
        "named": {"optional": true, "nested_type": {"nesting_mode": "map", "attributes": {"size": {"type": "number", "optional": true}}}}
      },
      "block_types": {"timeouts": {"nesting_mode": "single", "block": {"attributes": {"create": {"type": "string", "optional": true}}}}}
    }}}
  }
}}`

func TestSchemasHave(t *testing.T) {
	schemas, err := ReadSchemas([]byte(schemaExport))
	if err != nil {
		t.Fatal(err)
	}
	for question, want := range map[string]bool{
		"acme/t resource t_x tags":              true,
		"ACME/t resource t_x tags/Owner":        true,
		"acme/t resource t_x tags/Owner/more":   false,
		"acme/t resource t_x tagz":              false,
		"acme/t resource t_x any/thing/0":       true,
		"acme/t resource t_x ports/*/number":    true,
		"acme/t resource t_x ports/0/name":      false,
		"acme/t resource t_x vars/-/name":       true,
		"acme/t resource t_x named/key/size":    true,
		"acme/t resource t_x named/key/name":    false,
		"acme/t resource t_x timeouts/0/create": true,
		"acme/t resource t_x timeouts/0/delete": false,
		"acme/t resource t_absent tags":         false,
		"acme/t data t_x tags":                  false,
		"acme/t provider t region":              true,
		"acme/t resource t_x private":           false,
		"a.example/acme/t resource t_x private": true,
	} {
		words := strings.Fields(question)
		got, err := schemas.Has(patcher.SchemaQuery{Provider: words[0], Kind: words[1], Type: words[2], Path: strings.Split(words[3], "/")})
		if got != want || err != nil {
			t.Errorf("%s: got %v and %v", question, got, err)
		}
	}

	_, err = schemas.Has(patcher.SchemaQuery{Provider: "me/t", Kind: "resource", Type: "t_x"})
	if err == nil || !strings.Contains(err.Error(), "me/t is not installed") {
		t.Errorf("a provider that is not there gives %v", err)
	}
}
