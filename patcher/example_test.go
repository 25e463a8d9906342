package patcher_test

import (
	"fmt"

	"github.com/tapguard/tapguard/patcher"
)

func Example() {
	rules, diags := patcher.Parse([]patcher.File{{Name: "tap.hcl", Text: []byte(`
resource "uds_package" {
  replace {
    path  = "/source"
    value = replace(tap.old, "ghcr.io", tap.env.MIRROR)
  }
  merge {
    path  = "/timeouts"
    value = { create = "45m" }
  }
}`)}}, patcher.Inputs{LookupEnv: func(string) (string, bool) { return "mirror.example", true }})
	if diags.HasErrors() {
		panic(diags)
	}

	result, diags := rules.Apply([]patcher.Module{{Dir: ".", Calls: []string{""}, Files: []patcher.File{{Name: "main.tf", Text: []byte(`
resource "uds_package" "app" {
  source   = var.source # set by the release job
  timeouts = { delete = "5m" }
}`)}}}})
	if diags.HasErrors() {
		panic(diags)
	}
	fmt.Printf("%s", result.Files[0].Text)
	// Output:
	// resource "uds_package" "app" {
	//   source   = replace(var.source, "ghcr.io", "mirror.example") # set by the release job
	//   timeouts = { delete = "5m", create = "45m" }
	// }
}

func ExampleRules_Apply_diagnostics() {
	rules, _ := patcher.Parse([]patcher.File{{Name: "tap.hcl", Text: []byte(`resource "uds_package" {
  replace {
    path  = "/namepsace"
    value = "prod"
  }
}`)}}, patcher.Inputs{})

	main := patcher.File{Name: "main.tf", Text: []byte(`resource "uds_package" "app" { namespace = "dev" }`)}
	_, diags := rules.Apply([]patcher.Module{{Dir: ".", Calls: []string{""}, Files: []patcher.File{main}}})
	fmt.Println(diags)
	// Output:
	// tap.hcl:3,13-25: Path not found; In uds_package.app (main.tf:1), there is no /namepsace. Did you mean "namespace"?
}

func ExamplePatched_Origin() {
	rules, _ := patcher.Parse([]patcher.File{{Name: "tap.hcl", Text: []byte(`output {
  add {
    path  = "/sensitive"
    value = true
  }
}`)}}, patcher.Inputs{})

	main := patcher.File{Name: "main.tf", Text: []byte("output \"token\" {\n  value = var.token\n}\n")}
	result, _ := rules.Apply([]patcher.Module{{Dir: ".", Calls: []string{""}, Files: []patcher.File{main}}})
	for line := 1; line <= 4; line++ {
		if original, rule := result.Files[0].Origin(line); rule != nil {
			fmt.Printf("line %d was written by %s:%d\n", line, rule.Filename, rule.Start.Line)
		} else {
			fmt.Printf("line %d was line %d\n", line, original)
		}
	}
	// Output:
	// line 1 was line 1
	// line 2 was line 2
	// line 3 was written by tap.hcl:2
	// line 4 was line 3
}
