package patcher_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/patcher"
)

func TestSlowLimits(t *testing.T) {
	rep := strings.Repeat
	block := func(input string) string { return "resource \"t\" \"x\" {\n  input = " + input + "\n}\n" }
	set := func(value string) string { return ruleOf(operation("set", "path", `"/input"`, "value", value)) }
	fromFile := ruleOf(operation("json_patch", "file", `"patch.json"`))
	var many strings.Builder
	for i := range 200 {
		fmt.Fprintf(&many, "resource \"t\" \"x%d\" {}\n", i)
	}

	for name, c := range map[string]struct {
		files project
		want  string
	}{
		"brackets":            {project{"main.tf": block(rep("[", 100_000))}, "main.tf has more levels of nesting than the limit of 500"},
		"blocks":              {project{"main.tf": rep("a {\n", 100_000)}, "line 501, main.tf has more levels"},
		"templates":           {project{"main.tf": block(rep(`"${`, 100_000))}, "limit of 500"},
		"heredocs":            {project{"main.tf": block(rep("<<A\n${", 100_000))}, "limit of 500"},
		"negations":           {project{"main.tf": block(rep("!", 100_000) + "true")}, "more operators in one expression than the limit of 10000"},
		"conditionals":        {project{"main.tf": block("(" + rep("a == b ? c :\n", 100_000) + "d)")}, "limit of 10000"},
		"indexes":             {project{"main.tf": block("a" + rep("[b]", 100_000))}, "limit of 10000"},
		"directives":          {project{"main.tf": block(`"` + rep("%{if a}", 100_000) + `"`)}, "limit of 10000"},
		"JSON":                {project{"main.tf.json": rep("[", 100_000)}, "main.tf.json has more levels"},
		"template in JSON":    {project{"main.tf.json": `{"resource": {"t": {"y": {"a": "${` + rep("[", 1_000_000) + `"}}}}`}, "main.tf.json has more levels"},
		"rule nesting":        {project{"tap.hcl": set(rep("(", 100_000))}, "tap.hcl has more levels"},
		"rule size":           {project{"tap.hcl": rep("#\n", 3<<20)}, "tap.hcl is larger than the limit of 4 MiB"},
		"path":                {project{"tap.hcl": ruleOf(operation("remove", "path", `"`+rep("/a", 1000)+`"`))}, "more segments than the limit of 500"},
		"block size":          {project{"main.tf": block(`"` + rep("a", 5<<20) + `"`)}, "main.tf:1 is larger than the limit of 4 MiB"},
		"block tokens":        {project{"main.tf": block("[" + rep("1,", 600_000) + "]")}, "limit of 1000000 words and symbols"},
		"rule tokens":         {project{"tap.hcl": rep("`", 2_000_000)}, "tap.hcl is larger than the limit of 1000000 words"},
		"long and unclosed":   {project{"main.tf": "locals {\n  a = [" + rep("1,", 200_000)}, "main.tf:1: error: Invalid block"},
		"patch nesting":       {project{"tap.hcl": fromFile, "patch.json": rep("[", 100_000)}, "patch.json has more levels"},
		"patch operations":    {project{"tap.hcl": fromFile, "patch.json": "[" + rep("{},", 5000) + "{}]"}, "patch.json has more operations than the limit of 5000"},
		"doubling by copy":    {project{"tap.hcl": ruleOf("continue_on_error = true\n", rep(operation("copy", "from", `"/input"`, "path", `"/input/-"`), 100))}, "limit of 1 MiB to the block"},
		"doubling by tap.old": {project{"tap.hcl": rep(set("[tap.old, tap.old]"), 100), "main.tf": block(`"` + rep("a", 100_000) + `"`)}, "limit of 1 MiB"},
		"deepening":           {project{"tap.hcl": rep(set(rep("[", 100)+"tap.old"+rep("]", 100)), 100)}, "the result has more levels"},
		"growth in all":       {project{"tap.hcl": ruleOf(operation("set", "path", `"/a"`, "value", "tap.env.A"), operation("remove", "path", `"/b/c"`)), "env": "A=" + rep("a", 1_000_000), "main.tf": many.String()}, "limit of 128 MiB"},
		"UTF-16":              {project{"tap.hcl": "\xff\xfet\x00a\x00p\x00"}, "UTF-16"},
		"Latin-1":             {project{"tap.hcl": "\n" + set("\"caf\xe9\"")}, "tap.hcl:5: error: Unsupported text encoding"},
		"carriage returns":    {project{"tap.hcl": strings.ReplaceAll("# all one comment\n"+set("1"), "\n", "\r")}, "carriage return"},
		"marked JSON":         {project{"main.tf.json": "\uFEFF{}"}, "byte order mark"},
	} {
		t.Run(name, func(t *testing.T) {
			p := project{"main.tf": block("[1]"), "tap.hcl": set("2")}
			maps.Copy(p, c.files)
			if _, diags := p.patch(t); !diags.HasErrors() || !strings.Contains(describe(diags), c.want) {
				t.Errorf("got %.500s, want %q", describe(diags), c.want)
			}
		})
	}
}

func TestLongListsAreNotDeep(t *testing.T) {
	text := "locals {\n  a = [" + strings.Repeat("-1, ", 20_000) + "]\n  b = {\n" + strings.Repeat("k = a[0]\n", 20_000) + "}\n}\n"
	if diags := (patcher.File{Name: "main.tf", Text: []byte(text)}).Check(); diags != nil {
		t.Error(diags)
	}
}

func TestEnvironmentStaysOutOfDiagnostics(t *testing.T) {
	const secret = "hunter2"
	write := operation("set", "path", `"/input"`, "value", "{ (tap.env.S) = tap.env.S }")
	for _, failing := range []string{
		operation("remove", "path", `"/input/hunter"`),
		operation("set", "path", `"/input/*/a"`, "value", "1"),
		operation("append", "path", `"/input"`, "value", "tap.env.S"),
		operation("merge", "path", `""`, "value", `{ "${tap.env.S} x" = 1 }`),
		operation("json_patch", "file", `"patch.json"`),
	} {
		p := project{
			"env": "S=" + secret, "main.tf": `resource "t" "x" {}`, "patch.json": `[{"op": "test", "path": "/input", "value": 1}]`,
			"tap.hcl": "tap { path_syntax = \"selector\" }\n" + ruleOf(write, failing),
		}
		if _, diags := p.patch(t); !diags.HasErrors() || strings.Contains(describe(diags), secret) {
			t.Errorf("%sgives: %s", failing, describe(diags))
		}
	}
}
