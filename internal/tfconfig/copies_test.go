package tfconfig

import (
	"fmt"
	"testing"
)

func TestCallsGetCopiesOnlyWhereTheyDiffer(t *testing.T) {
	rule := func(selection string) string {
		return "resource \"t\" {\n" + selection + "\nset {\npath = \"/a\"\nvalue = 1\n}\n}\n"
	}
	for name, c := range map[string]struct{ rules, want string }{
		"every call":           {rule(`module_match = ["*"]`), "[]"},
		"two rules that agree": {rule(`module_match = ["a"]`) + rule(`module_match = ["b", "c"]`), "[]"},
		"a false condition":    {rule("module_match = [\"a\"]\nwhen {\npath = \"/b\"\nexists = true\n}"), "[]"},
		"one call":             {rule(`module_match = ["b"]`), "[{.terraform/tap/module.b app [b]}]"},
		"all but one":          {rule(`module_match = ["!c"]`), "[{.terraform/tap/module.a app [a b]}]"},
		"its other name":       {rule(`module_match = ["c"]`), "[{.terraform/tap/module.c ../live/app [c]}]"},
	} {
		dir := tempTree(t, "live/tap.hcl", c.rules, "live/app/main.tf", `resource "t" "x" {}`,
			"live/main.tf", call("a", `"./app"`)+call("b", `"./app"`)+call("c", `"../live/app"`),
			"live/.terraform/modules/modules.json", `{"Modules": [{"Key": "c", "Source": "../live/app", "Dir": "../live/app"}]}`)
		config, diags := load(dir + "/live")
		if got := fmt.Sprint(config.Copies); got != c.want || diags != nil {
			t.Errorf("%s: got %s and %v, want %s", name, got, diags, c.want)
		}
	}
}
