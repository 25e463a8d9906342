package patcher_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/patcher"
)

// FuzzPatch mutates rules and configuration. Errors are fine; a panic, a result
// that does not parse and a change outside the claimed lines are not.
func FuzzPatch(f *testing.F) {
	for _, path := range casePaths(f) {
		_, p, _ := readCase(f, path)
		for _, file := range p.files(isConfiguration) {
			f.Add(p["tap.hcl"], string(file.Text), strings.HasSuffix(file.Name, ".json"))
		}
	}
	f.Fuzz(func(t *testing.T, rules, config string, isJSON bool) {
		name := "main.tf"
		if isJSON {
			name += ".json"
		}
		_, _ = project{"tap.hcl": rules, name: config, "env": "MIRROR=m\nNASTY=${\""}.patch(t)
	})
}

// FuzzOutline requires that the patcher finds its way in any file that HCL accepts.
func FuzzOutline(f *testing.F) {
	for _, path := range casePaths(f) {
		_, p, _ := readCase(f, path)
		f.Add(p["main.tf"])
	}
	f.Add("resource \"t( \"\xc5\" {}\n")
	rules := ruleOf(`name_match = ["last"]`+"\n", operation("add", "path", `"/a"`, "value", "1"))
	f.Fuzz(func(t *testing.T, body string) {
		before := "locals {\n" + body + "\n}\n"
		p := project{"tap.hcl": rules, "main.tf": before + "resource t last {}\n"}
		if (patcher.File{Text: []byte(before)}).Check() != nil || strings.Contains(body, "last") {
			return
		}
		if file, diags := parse("main.tf", before); diags.HasErrors() {
			return
		} else if attrs, _ := file.Body.JustAttributes(); len(attrs) > 0 {
			return // outside any block, which the engine refuses
		}
		if !utf8.ValidString(body) {
			if _, diags := p.patch(t); diags.HasErrors() && diags[0].Summary == "Unsupported text encoding" {
				return // HCL takes some broken characters for letters, along with the quote or brace after them
			}
		}
		if got := p.patched(t)["main.tf"]; got != before+"resource t last {\n  a = 1\n}\n" {
			t.Errorf("got %q", got)
		}
	})
}

// FuzzPath tries every operation with arbitrary paths, on both syntaxes and overrides.
func FuzzPath(f *testing.F) {
	for _, path := range []string{"/a/0/b", "/a/b=1/c/-", "/rule/*", "/rule/-1/n", "/lifecycle/0/ignore_changes", "/o/~1/x", "/provisioner/0", "/dynamic", "/j/0/k", ""} {
		f.Add(path, "/a/0", uint8(len(path)))
		f.Add("/rule/0", path, uint8(len(path)+6))
	}
	f.Fuzz(tryPaths)
}

// TestLikelyPaths walks the paths that a fuzzer is slow to spell.
func TestLikelyPaths(t *testing.T) {
	for seed := range 700 {
		g := seeded(seed)
		path := func() string {
			return pick(g, "", "/a", "/o", "/j", "/rule", "/lifecycle", "/provisioner", "/dynamic", "/*", "/new") +
				pick(g, "", "/0", "/0", "/1", "/-1", "/-", "/*", "/b=1", "/n=1", "/k", "/~1", "/rule") +
				pick(g, "", "", "", "/0", "/c", "/n", "/*", "/ignore_changes", "/precondition", "/c/-", "/m/0/x", "/@for_each")
		}
		tryPaths(t, path(), path(), uint8(seed))
	}
}

func tryPaths(t *testing.T, path, from string, choice uint8) {
	at := "path = " + quoted(path) + "\n"
	var operations []string
	for _, verb := range []string{"add", "set", "replace", "merge", "append"} {
		operations = append(operations, verb+" {\n"+at+"value = { b = [tap.name], c = null }\n}\n", verb+" {\n"+at+"value {\nn = 2\nm {}\n}\n}\n")
	}
	operations = append(operations,
		operation("remove", "path", quoted(path)),
		operation("move", "path", quoted(path), "from", quoted(from)),
		operation("copy", "path", quoted(path), "from", quoted(from)),
		operation("set", "path", quoted(path), "value", "[tap.old]"),
		operation("append", "path", quoted(path), "key", `"b"`, "value", "{ b = 1 }"),
		operation("json_patch", "path", quoted(path), "file", `"patch.json"`),
		operation("when", "path", quoted(from), "equals", "[1]")+operation("when", "path", quoted(path), "matches", `"1"`)+operation("remove", "path", `"/a"`),
	)
	op := operations[int(choice)%len(operations)]
	_, _ = project{
		"tap.hcl":    "tap {\npath_syntax = \"selector\"\ncontinue_on_error = true\n}\n" + ruleOf(op, op),
		"patch.json": marshal([]any{map[string]any{"op": pick(seeded(len(path)), "add", "replace", "remove", "copy", "move", "test"), "path": from, "from": path, "value": map[string]any{"n": 1}}}),
		"main.tf": `resource "t" "x" {
  a = [{ b = 1, c = [] }, null]
  o = { "/" = local.o }
  rule { n = 1 }
  dynamic "rule" {
    content {}
  }
  provisioner "file" {}
  lifecycle { ignore_changes = [a] }
}`,
		"y.tf.json": `{"resource": {"t": {"y": {"a": [{"b": 1, "c": []}, null], "o": {"/": "${local.o}"}, "j": {"k": {}}, "rule": [{"n": 1}],
				"dynamic": {"rule": {"content": {}}}, "provisioner": {"file": [{}]}, "lifecycle": []}}}}`,
		"override.tf.json": `{"resource": {"t": {"x": {"j": {"k": 1}, "lifecycle": {"ignore_changes": ["o"]}}}}}`,
	}.patch(t)
}

// FuzzTextStaysText passes text through tap.env, a JSON patch and tap.old.
func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{"${a}", "%{ if }", "$${a}$", "\"\\", "a\nEOT\n", "\r", "\r${a}", "\x00\x1b\u2028", "{", "plain"} {
		f.Add(text)
	}
	// These characters form one grapheme with whatever follows them.
	for _, text := range []string{"\u0603", "${\u0603", "\u0d4e\u0d4e\"", "\U000110bd\\"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = cty.NormalizeString(text)
		if !utf8.ValidString(text) || cty.NormalizeString("$"+text+"{") != "$"+text+"{" {
			return
		}
		rules, diags := patcher.Parse([]patcher.File{{Name: "tap.hcl", Text: []byte(ruleOf(
			operation("add", "path", `"/input"`, "value", `[tap.env.X, "${"$"}${tap.env.X}{", <<EOT`+"\n${tap.env.X}{\nEOT\n]"),
			operation("json_patch", "path", `"/input"`, "file", `"patch.json"`),
			operation("replace", "path", `"/input"`, "value", "[tap.old][0]"),
		))}}, patcher.Inputs{
			LookupEnv: func(string) (string, bool) { return text, true },
			ReadFile: func(string) ([]byte, error) {
				return []byte(marshal([]any{map[string]any{"op": "add", "path": "/-", "value": map[string]any{text: text}}})), nil
			},
		})
		for name, config := range map[string]string{"main.tf": `resource "t" "x" {}`, "main.tf.json": `{"resource": {"t": {"x": {}}}}`} {
			result, more := rules.Apply(project{name: config}.modules())
			diags = diags.Extend(more)
			if diags != nil {
				t.Fatal(diags)
			}
			want := []any{text, "$" + text + "{", text + "{\n", map[string]any{text: text}}
			if diff := cmp.Diff(want, evaluate(t, name, string(result.Files[0].Text), cty.NilVal)); diff != "" {
				t.Errorf("(-want +got):\n%s\n%s", diff, result.Files[0].Text)
			}
		}
	})
}
