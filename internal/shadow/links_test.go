package shadow

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/patcher"
)

func TestLinksFollowTheRealDirectory(t *testing.T) {
	tree, dir := build(t)
	links, err := OpenLinks(tree.home)
	if err != nil {
		t.Fatal(err)
	}
	// In quick succession, so that the directory's times may stay as they are.
	for i := range 20 {
		name, last := dir.Abs(fmt.Sprint("made-", i)), dir.Abs(fmt.Sprint("made-", i-1))
		write(t, name, "new")
		_ = os.Remove(last)
		links.Update()
		if read(tree.Path(name)) != "new" || exists(tree.Path(last)) {
			t.Fatalf("after %d changes the shadow is behind", i+1)
		}
	}
	if got := read(tree.Path(dir.Abs("main.tf"))); got != "patched" {
		t.Errorf("main.tf is %s", got)
	}
}

func TestCrowdedAncestorShowsWhatIsNamed(t *testing.T) {
	parent := t.TempDir()
	for i := range crowd {
		write(t, filepath.Join(parent, fmt.Sprint(i)), "")
	}
	mkdirErr := os.Mkdir(filepath.Join(parent, "stack"), 0o700)
	dir, err := tfconfig.OpenDir(filepath.Join(parent, "stack"), nil)
	err = errors.Join(mkdirErr, err)
	if err != nil {
		t.Fatal(err)
	}

	for text, want := range map[string]int{`a = file("../7")`: 3, `a = file("../${var.any}")`: crowd + 1} {
		file := patcher.File{Name: "main.tf", Text: []byte(text)}
		cfg := &tfconfig.Config{Dir: dir.Path, Modules: []patcher.Module{{Dir: ".", Files: []patcher.File{file}}}, Patched: []patcher.Patched{{File: file}}}
		tree, err := Build(filepath.Join(t.TempDir(), "shadow"), dir, cfg, Use{Args: []string{"plan", "-var-file=../8"}})
		if err != nil {
			t.Fatal(err)
		}
		shown, _ := os.ReadDir(tree.Path(dir.Abs("..")))
		anchored := strings.Contains(read(tree.Path(dir.Abs("main.tf"))), dir.Path+"/$1")
		if len(shown) != want || anchored != (want < crowd) {
			t.Errorf("%s: %d entries, want %d; anchored: %v", text, len(shown), want, anchored)
		}
	}
}

func TestOnlyTheFirstArgumentIsAnchored(t *testing.T) {
	p := pathFix{shadowDir: "/s", realDir: "/r", anchored: []string{"fileset"}}
	const first = `[for a, b in c : "%{ for d, e in f }${g(h, i)}%{ endfor }"][0]`
	got, _ := p.apply(patcher.File{Name: "main.tf", Text: []byte(`a = [file(x), fileset(` + first + `, "*")]`)})
	want := `a = [file(x), fileset(replace(` + first + `, "/^([^/~]|$)/", abspath(".") == "/s" ? "/r/$1" : "$1"), "*")]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
