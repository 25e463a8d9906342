package patcher_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/patcher"
)

const benchResource = `resource "t" "p%d" {
  source    = "oci://ghcr.io/example/app%[1]d:1.0.0"
  namespace = "team-%[1]d"
  vars = [
    { name = "DOMAIN", value = var.domain },
    { name = "DEBUG", value = "true" },
  ]
  timeouts = { create = "10m" }
}

`

const benchRule = `resource "t" {
  replace {
    path  = "/source"
    value = replace(tap.old, "ghcr.io", "mirror.example")
  }
  merge {
    path  = "/timeouts"
    value = { update = "45m" }
  }
  append {
    path  = "/vars"
    key   = "name"
    value = { name = "DEBUG", value = "false" }
  }
}
`

// BenchmarkApply varies one dimension at a time. Time per resource should hold
// still as the configuration grows, and rise by a constant with each rule.
func BenchmarkApply(b *testing.B) {
	for _, size := range []struct{ resources, files, rules int }{
		{1000, 50, 1}, {10_000, 500, 1}, {10_000, 1, 1}, {1000, 50, 10}, {1000, 50, 100},
	} {
		b.Run(fmt.Sprintf("resources=%d/files=%d/rules=%d", size.resources, size.files, size.rules), func(b *testing.B) {
			root := patcher.Module{Dir: ".", Calls: []string{""}, Files: make([]patcher.File, size.files)}
			for i := range size.resources {
				f := &root.Files[i%size.files]
				f.Name, f.Text = fmt.Sprintf("%d.tf", i%size.files), fmt.Appendf(f.Text, benchResource, i)
			}
			text := []byte(benchRule)
			for i := 1; i < size.rules; i++ {
				text = append(text, ruleOf(operation("set", "path", fmt.Sprintf(`"/timeouts/k%d"`, i), "value", "tap.name"))...)
			}
			rules, diags := patcher.Parse([]patcher.File{{Name: "tap.hcl", Text: text}}, patcher.Inputs{})
			b.ReportAllocs()
			for b.Loop() {
				if result, more := rules.Apply([]patcher.Module{root}); result.Blocks != size.resources {
					b.Fatal(diags, more)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size.resources), "µs/resource")
		})
	}
}

// BenchmarkSelector edits every element of one long list.
func BenchmarkSelector(b *testing.B) {
	for _, length := range []int{1000, 10_000} {
		b.Run(fmt.Sprint("elements=", length), func(b *testing.B) {
			modules := project{"main.tf": "resource \"t\" \"x\" {\nvars = [\n" + strings.Repeat("{ name = \"A\" },\n", length) + "]\n}\n"}.modules()
			text := "tap { path_syntax = \"selector\" }\n" + ruleOf(operation("set", "path", `"/vars/name=A/value"`, "value", "1"))
			rules, _ := patcher.Parse([]patcher.File{{Name: "tap.hcl", Text: []byte(text)}}, patcher.Inputs{})
			for b.Loop() {
				if result, diags := rules.Apply(modules); result.Blocks != 1 {
					b.Fatal(diags)
				}
			}
		})
	}
}

// BenchmarkLargeObject edits every key of one object. Time per key should hold still.
func BenchmarkLargeObject(b *testing.B) {
	for _, keys := range []int{500, 5000} {
		var entries, blocks strings.Builder
		var steps, appends []string
		for i := range keys {
			fmt.Fprintf(&entries, "k%d = %[1]d\n", i)
			fmt.Fprintf(&blocks, "rule {\nn = %d\n}\n", i)
			steps = append(steps, fmt.Sprintf(`{"op": "move", "from": "/input/k%d", "path": "/input/moved%[1]d"}`, i))
			appends = append(appends, fmt.Sprintf(`{"op": "add", "path": "/rule/%d/m", "value": 1}, {"op": "add", "path": "/rule/-", "value": {}}`, i))
		}
		p := project{
			"main.tf":     "resource \"t\" \"x\" {\ninput = {\n" + entries.String() + "}\n" + blocks.String() + "}\n",
			"keys.json":   "[" + strings.Join(steps, ",") + "]",
			"blocks.json": "[" + strings.Join(appends[:keys/2], ",") + "]",
		}
		for _, job := range [][2]string{
			{"set", operation("set", "path", `"/input/*"`, "value", "[tap.old]")},
			{"remove", operation("remove", "path", `"/input/*"`)},
			{"json_patch", operation("json_patch", "file", `"keys.json"`)},
			{"json_patch_blocks", operation("json_patch", "file", `"blocks.json"`)},
		} {
			b.Run(fmt.Sprintf("%s/keys=%d", job[0], keys), func(b *testing.B) {
				p["tap.hcl"] = "tap { path_syntax = \"selector\" }\n" + ruleOf(job[1])
				rules, _ := p.rules()
				modules := p.modules()
				for b.Loop() {
					if result, diags := rules.Apply(modules); result.Blocks != 1 {
						b.Fatal(diags)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*keys), "µs/key")
			})
		}
	}
}
