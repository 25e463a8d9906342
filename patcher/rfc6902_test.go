package patcher_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"
)

func TestRFC6902(t *testing.T) { runVectors(t, "testdata/rfc6902.json") }

// runVectors runs a file of JSON patches on both syntaxes, and returns how many.
func runVectors(t *testing.T, file string) int {
	t.Helper()
	text, err := os.ReadFile(file)
	var vectors []struct {
		Comment, Error       string
		Doc, Patch, Expected json.RawMessage
		Disabled             bool
	}
	if err != nil || json.Unmarshal(text, &vectors) != nil || len(vectors) == 0 {
		t.Fatalf("%s holds no vectors: %v", file, err)
	}
	ran := 0
	for i, v := range vectors {
		if v.Disabled {
			continue
		}
		ran++
		t.Run(v.Comment, func(t *testing.T) {
			native := `resource "t" "x" { input = ` + seeded(i).native(unmarshal(t, v.Doc)) + " }"
			for name, config := range map[string]string{"main.tf": native, "main.tf.json": jsonConfig(string(v.Doc))} {
				p := project{name: config, "patch.json": string(v.Patch), "tap.hcl": ruleOf(operation("json_patch", "file", `"patch.json"`, "path", `"/input"`))}
				if v.Error != "" {
					_, diags := p.patch(t)
					if !diags.HasErrors() || strings.HasPrefix(file, "testdata") && diags[0].Summary != v.Error {
						t.Errorf("%s: got %v, want %s", name, diags, v.Error)
					}
				} else if diff := cmp.Diff(unmarshal(t, v.Expected), evaluate(t, name, p.patched(t)[name], cty.NilVal)); diff != "" {
					t.Errorf("%s (-want +got):\n%s", name, diff)
				}
			}
		})
	}
	return ran
}
