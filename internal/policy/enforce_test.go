package policy

import (
	"slices"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/patcher"
)

func TestEnforce(t *testing.T) {
	block := func(list string) patcher.File {
		return patcher.File{Name: "tap.hcl", Text: []byte("guard {\n  enforce = " + list + "\n}\n")}
	}
	policy, diags := Parse([]patcher.File{block(`["downgrade"]`), block(`[]`), block(`["unsigned"]`)})
	if got := policy.For("default").Enforce; diags.HasErrors() || !slices.Equal(got, []string{"downgrade", "unsigned"}) {
		t.Errorf("%q, %v", got, diags)
	}
	for list, want := range map[string]string{
		`"downgrade"`: "must be a list",
		`[downgrade]`: "must be a string in quotes",
		`["upgrade"]`: `no check named "upgrade"`,
	} {
		if _, diags := Parse([]patcher.File{block(list)}); !strings.Contains(diags.Error(), want) || !strings.HasPrefix(diags.Error(), "tap.hcl:2") {
			t.Errorf("%s: %v", list, diags)
		}
	}
}
