package tfconfig

import (
	"strings"
	"testing"

	"github.com/tapguard/tapguard/patcher"
)

func TestKeepModulePath(t *testing.T) {
	// « and » mark the references that must be rewritten.
	for _, marked := range []string{
		"locals {\n  b = \"${«path.module»}/x\"\n  a = [«path.module», path.root, local.path.module, \"path.module\"] # path.module\n}",
		"\ufefflocals {\r\n  é = («path /* a */\r\n  . module»)\r\n}",
		"locals {\n  a = <<-E\n    path.module $${path.module} ${«path.module»}\n    E\n}",
		`locals { a = [[for path in [{ module = «path.module» }] : path.module], «path.module»] }`,
		`locals { a = { for path, v in local.m : path.module => v if path.module != "" } }`,
		`locals { a = "%{ for path in [«path.module»] }${path.module}%{ endfor }" }`,
		`locals { depends_on = «path.module» }`,
		"resource \"t\" \"x\" {\n  depends_on = [path.module]\n  lifecycle {\n    ignore_changes = [path.module]\n    precondition { condition = f(«path.module») }\n  }\n}",
		"locals { broken = path.module",
		`{"locals": {"a": "${«path.module»}/x", "${«path.module»}": "${[for path in x : path.module]}", "b": "path.module"}}`,
		`{"variable": {"v": {"default": ["${path.module}"]}}, "output": {"o": {"description": "${path.module}", "value": "${«path.module»}"}}}`,
	} {
		name, quoted := "main.tf", `"a $${b}"`
		if strings.HasPrefix(marked, "{") {
			name, quoted = "main.tf.json", `\"a $${b}\"`
		}
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		want := strings.NewReplacer("«", "[", "»", ", "+quoted+"][1]").Replace(marked)
		if got := KeepModulePath(patcher.File{Name: name, Text: []byte(text)}, "a ${b}"); string(got) != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}
