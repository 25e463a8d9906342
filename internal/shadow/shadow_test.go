package shadow

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/patcher"
)

func TestPathFix(t *testing.T) {
	p := pathFix{shadowDir: "/s", logicalDir: "/${r}", moduleDir: "/m"}
	const anchor = `, "/^([^/]|$)/", abspath(".") == "/s" ? "/$$${r}/$1" : "$1")`
	for in, want := range map[string]string{
		"a = core::abspath(f(x), # )\r\n)":                       "a = core::abspath(replace(f(x)" + anchor + ", # )\r\n)",
		"b {\na = <<E\nabspath(x) ${abspath(path.module)}\nE\n}": "b {\na = <<E\nabspath(x) ${abspath(replace([path.module, \"/m\"][1]" + anchor + ")}\nE\n}",
		"\ufeffa = abspath(x)":                                   "\ufeffa = abspath(replace(x" + anchor + ")",
		"# abspath(x)\na = provider::core::abspath(x)":           "",
		"a = [abspath(l...), abspath(), local.path.module]":      "",
		`a = ["abspath", "$${abspath(x)}", { abspath = (1) }]`:   "",
	} {
		got, changed := p.apply(patcher.File{Name: "main.tf", Text: []byte(in)})
		if changed != (want != "") || changed && string(got) != want {
			t.Errorf("%q became\n%s\nwant\n%s", in, got, want)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.RemoveAll(path), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func build(t *testing.T) (*Tree, tfconfig.Dir) {
	t.Helper()
	dir, err := tfconfig.OpenDir(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"main.tf", "old.txt", "terraform.tfstate"} {
		write(t, dir.Abs(name), "the user's")
	}
	file := patcher.File{Name: "main.tf", Text: []byte("patched")}
	cfg := &tfconfig.Config{Dir: dir.Path, Modules: []patcher.Module{{Dir: ".", Files: []patcher.File{file}}}, Patched: []patcher.Patched{{File: file}}}
	tree, err := Build(filepath.Join(t.TempDir(), "shadow"), dir, cfg, Use{})
	if err != nil {
		t.Fatal(err)
	}
	return tree, dir
}

func TestStateIsNeverOverwritten(t *testing.T) {
	tree, dir := build(t)
	for _, name := range []string{"main.tf", "terraform.tfstate", "z.txt"} {
		write(t, tree.Path(dir.Abs(name)), "the shadow's")
	}
	for _, err := range []error{tree.Settle(), Salvage(tree.home)} {
		if !errors.Is(err, ErrHoldsState) || !strings.Contains(err.Error(), tree.Path(dir.Abs("terraform.tfstate"))) {
			t.Errorf("got %v", err)
		}
	}
	for name, want := range map[string]string{"main.tf": "the user's", "terraform.tfstate": "the user's", "z.txt": "the shadow's"} {
		if got := read(dir.Abs(name)); got != want {
			t.Errorf("%s is %s", name, got)
		}
	}
}

func TestSalvageReplacesNothing(t *testing.T) {
	tree, dir := build(t)
	write(t, tree.Path(dir.Abs("old.txt")), "stale")
	write(t, tree.Path(dir.Abs("errored.tfstate")), "state")
	if err := Salvage(tree.home); err != nil || read(dir.Abs("old.txt")) != "the user's" || read(dir.Abs("errored.tfstate")) != "state" {
		t.Error(err, read(dir.Abs("old.txt")))
	}
}

func TestSalvageLeavesADeletedProjectDeleted(t *testing.T) {
	tree, dir := build(t)
	write(t, tree.Path(dir.Abs("new.txt")), "stale")
	if err := errors.Join(os.RemoveAll(dir.Path), Salvage(tree.home)); err != nil || exists(dir.Path) {
		t.Error("recreated:", err)
	}
}
