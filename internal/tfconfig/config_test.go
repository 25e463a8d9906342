package tfconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher"
)

// tempTree writes files, given as name and text in turn. A text "-> TARGET" makes a link.
func tempTree(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		name, text := filepath.Join(dir, files[i]), files[i+1]
		err := os.MkdirAll(filepath.Dir(name), 0o700)
		if target, isLink := strings.CutPrefix(text, "-> "); isLink && err == nil {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// load reads dir as OpenTofu would, in the given environment.
func load(dir string, env ...string) (*Config, hcl.Diagnostics) {
	return Load(ReadRules(Dir{Path: dir, Env: env}), answer(true))
}

func answer(tofu bool) TofuFiles { return func() (bool, error) { return tofu, nil } }

func names(files []patcher.File) string {
	var list []string
	for _, f := range files {
		list = append(list, f.Name)
	}
	return strings.Join(list, " ")
}

func call(name, source string) string {
	return fmt.Sprintf("module %q {\n  source = %s\n}\n", name, source)
}

func TestRuleFileOrder(t *testing.T) {
	dir := tempTree(t, "tap.hcl", "", "z_tap.hcl", "", "a_tap.hcl", "", "other.hcl", "", "dir_tap.hcl/x", "", ".#a_tap.hcl", "-> nowhere",
		"ci/tap.hcl", "", "ci/x_tap.hcl", "", "ci/notes.hcl", "", "one.rules", "")
	files, diags := ruleFiles(dir, "one.rules::ci:./tap.hcl:"+filepath.Join(dir, "ci"))
	if got, want := names(files), "a_tap.hcl z_tap.hcl tap.hcl one.rules ci/x_tap.hcl ci/tap.hcl"; got != want || diags != nil {
		t.Errorf("got %q and %v, want %q", got, diags, want)
	}
}

func TestRulesNeverLapseUnnoticed(t *testing.T) {
	for entry, want := range map[string]string{"absent.hcl": "absent.hcl", "empty": "holds no tap.hcl", "broken": "broken/tap.hcl", "/dev/zero": "limit of 4 MiB"} {
		dir := tempTree(t, "empty/policy.hcl", "", "broken/tap.hcl", "-> nowhere")
		if _, diags := ruleFiles(dir, entry); !diags.HasErrors() || !strings.Contains(diags.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, diags, want)
		}
	}
}

func TestEachEngineChoosesItsFiles(t *testing.T) {
	dir := tempTree(t, "a.tf", "", "a.tofu", "", "a.tf.json", "{}", "b.tf.json", "{}", "b.tofu.json", "{}", "c.tofu", "",
		".hidden.tf", "", "d.tf~", "", "e.tf/inside", "", "f.tftest.hcl", "", "g.tfvars.json", "{}")
	for tofu, want := range map[bool]string{true: "a.tf.json a.tofu b.tofu.json c.tofu", false: "a.tf a.tf.json b.tf.json"} {
		if c, diags := Load(NoRules(Dir{Path: dir}), answer(tofu)); names(c.Modules[0].Files) != want || diags != nil {
			t.Errorf("tofu=%t: got %q and %v, want %q", tofu, names(c.Modules[0].Files), diags, want)
		}
	}
}

func TestModuleTree(t *testing.T) {
	dir := tempTree(t,
		"live/main.tf", call("a", `"./app"`)+call("linked", `"./link"`)+call("moved", `"./app"`)+call("swapped", `"./app"`)+
			call("git", `"git::https://example.com/x"`)+call("computed", `local.source`)+call("absent", `"example.com/a/b"`),
		"live/override.tf.json", `{"module": {"swapped": {"source": "../shared"}}}`,
		"live/link", "-> app",
		"live/app/main.tf", call("loop", `"../"`),
		"live/data/modules/modules.json", `{"Modules": [{"Key": "", "Dir": "."}, {"Key": "git", "Dir": "data/modules/git"},
			{"Key": "computed", "Source": "../shared", "Dir": "../shared"}, {"Key": "moved", "Source": "./old", "Dir": "old"},
			{"Key": "deleted", "Source": "./old", "Dir": "old"}]}`,
		"live/data/modules/git/main.tf", call("sub", `"./sub"`),
		"live/data/modules/git/sub/main.tf", "",
		"live/old/main.tf", "",
		"shared/main.tf", "")
	tree := readTree(Dir{Path: filepath.Join(dir, "live"), Env: []string{"TF_DATA_DIR=data"}}, answer(true))
	got := map[string][]string{}
	for _, m := range tree.modules {
		got[m.Dir] = m.Calls
	}
	want := map[string][]string{
		".": {""}, "app": {"a", "linked", "moved"}, "../shared": {"computed", "swapped"},
		"data/modules/git": {"git"}, "data/modules/git/sub": {"git.sub"},
	}
	if diff := cmp.Diff(want, got); diff != "" || tree.diags != nil {
		t.Errorf("%v (-want +got):\n%s", tree.diags, diff)
	}
	if len(tree.missing) != 1 || !strings.Contains(tree.missing.Error(), `"absent"`) {
		t.Errorf("missing: %v", tree.missing)
	}
}

func TestModuleTreeIsBounded(t *testing.T) {
	files := []string{"main.tf", call("a", `"./0"`)}
	for i := range 30 {
		next := fmt.Sprintf(`"../%d"`, i+1)
		files = append(files, fmt.Sprintf("%d/main.tf", i), call("a", next)+call("b", next))
	}
	if _, diags := load(tempTree(t, files...)); !strings.Contains(diags.Error(), "limit of 100000") {
		t.Errorf("got %.200v", diags)
	}
}

func TestWithoutRulesSyntaxIsTheEnginesBusiness(t *testing.T) {
	dir := tempTree(t, "main.tf", "module \"a\" {\n  source = [\n")
	if c, diags := load(dir); diags != nil || names(c.Modules[0].Files) != "main.tf" {
		t.Errorf("got %v", diags)
	}
}

func TestOversizedFileIsRefused(t *testing.T) {
	dir := tempTree(t, "main.tf", "")
	if err := os.Truncate(filepath.Join(dir, "main.tf"), 1<<40); err != nil {
		t.Fatal(err)
	}
	if _, diags := load(dir); !strings.Contains(diags.Error(), "main.tf: the file is larger than the limit of 64 MiB") {
		t.Errorf("got %v", diags)
	}
}

func TestLoad(t *testing.T) {
	const original = "resource \"t\" \"x\" {}\nlocals {}\n"
	dir := tempTree(t, "main.tf", original, "ci/patch.json", `[{"op": "add", "path": "/a", "value": 1}]`,
		"ci/tap.hcl", "resource \"t\" {\n  json_patch {\n    file = \"patch.json\"\n  }\n}\n")
	c, diags := load(dir, rulesVariable+"=ci")
	if diags != nil {
		t.Fatal(diags)
	}
	if got := string(c.Modules[0].Files[0].Text); got != "resource \"t\" \"x\" {\n  a = 1\n}\nlocals {}\n" || c.Blocks != 1 {
		t.Errorf("%d blocks changed, giving %q", c.Blocks, got)
	}
	if sources := c.Sources(); string(sources["main.tf"].Bytes) != original || len(sources) != 3 {
		t.Errorf("sources: %v", sources)
	}
	if line, rule := c.Origin("main.tf", 2); line != 1 || rule == nil || rule.Filename != "ci/tap.hcl" || rule.Start.Line != 2 {
		t.Errorf("line 2 comes from line %d and %v", line, rule)
	}
	if line, rule := c.Origin("main.tf", 4); line != 2 || rule != nil {
		t.Errorf("line 4 comes from line %d and %v", line, rule)
	}
}
