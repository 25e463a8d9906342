package tfconfig

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// Allocated bytes stand for the work here, because time depends on the machine's load.
func TestSlowARuleForEachCallCostsTheSameForAnyNumber(t *testing.T) {
	for name, selection := range map[string]string{
		"by name":        `module_match = ["m%d_x"]`,
		"at any depth":   `module_match = ["**.m%d_x.**"]`,
		"by its start":   `module_match = ["m%d_*"]`,
		"none installed": "module_match = [\"absent%d\"]\nrequired = false",
	} {
		allocated := func(calls int) float64 {
			var root, rules strings.Builder
			for i := range calls {
				root.WriteString(call(fmt.Sprintf("m%d_x", i), `"./app"`))
				fmt.Fprintf(&rules, "resource \"t\" {\n%s\nset {\npath = \"/a\"\nvalue = %d\n}\n}\n", fmt.Sprintf(selection, i), i)
			}
			dir := tempTree(t, "main.tf", root.String(), "tap.hcl", rules.String(), "app/main.tf", `resource "t" "x" {}`)

			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			config, diags := load(dir)
			explanations := config.Explain()
			runtime.ReadMemStats(&after)
			if diags != nil || len(explanations) != calls {
				t.Fatalf("%s: %d explanations of %d rules, and %v", name, len(explanations), calls, diags)
			}
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		if ratio := allocated(1000) / allocated(100); ratio > 13 {
			t.Errorf("%s: ten times the calls and rules allocate %.0f times as much", name, ratio)
		}
	}
}
