package tfconfig

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/patcher"
)

func TestRequirements(t *testing.T) {
	module := func(call string, namesAndTexts ...string) patcher.Module {
		m := patcher.Module{Dir: call, Calls: []string{call}}
		for i := 0; i < len(namesAndTexts); i += 2 {
			m.Files = append(m.Files, patcher.File{Name: call + "/" + namesAndTexts[i], Text: []byte(namesAndTexts[i+1])})
		}
		return m
	}
	index := NewIndex([]patcher.Module{
		module("root",
			"a_override.tf", "terraform {\n required_providers {\n a = { source = \"x/a\", version = \"2.0\" }\n }\n}",
			"main.tf", `terraform {
  required_providers {
    a   = { source = "x/a", version = "1.0" }
    b   = { source = "x/b", configuration_aliases = [b.other] }
    old = "~> 3"
    var = { version = var.v }
  }
}`,
			"providers.tf", "\ufeffprovider b {\r\n  version = 4\r\n}\r\n"),
		module("child", "main.tf.json", `{"provider": {"b": [{"version": "5"}, {"alias": "z", "version": "6"}]}}`),
	})
	want := []Requirement{{"b", "5"}, {"b", "6"}, {"old", "~> 3"}, {"var", "var.v"}, {"x/a", "2.0"}, {"x/b", ""}, {"x/b", "4"}}
	if diff := cmp.Diff(want, index.Requirements()); diff != "" {
		t.Error(diff)
	}
}
