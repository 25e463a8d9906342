//go:build outside

package report

import (
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// TestOutsideSARIF takes OASIS's sarif-schema-2.1.0.json, which is not kept here:
//
//	SARIF_SCHEMA=FILE go test -tags outside ./internal/report -run Outside
func TestOutsideSARIF(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(os.Getenv("SARIF_SCHEMA"))
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range []Report{{}, sample("web"), sample(hostile)} {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(written(t, r, Formats["sarif"])))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Error(err)
		}
	}
}
