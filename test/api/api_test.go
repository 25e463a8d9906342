package api

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"

	// Imported so that go test runs this test again when they change.
	_ "github.com/tapguard/tapguard/guard"
	_ "github.com/tapguard/tapguard/patcher"
)

const module = "github.com/tapguard/tapguard/"

func TestTheAPIIsAsReleased(t *testing.T) {
	loaded := load(t, module+"guard", module+"patcher",
		"github.com/hashicorp/hcl/v2", "github.com/hashicorp/terraform-json", "github.com/zarf-dev/zarf/src/api/v1alpha1")
	today := surface{}
	var releases []surface
	for _, name := range []string{"guard", "patcher"} {
		maps.Copy(today, surfaceOf(loaded[module+name]))
		files, _ := filepath.Glob("testdata/*/" + name + ".go")
		if len(files) == 0 {
			t.Fatal("no release of", name, "to compare with")
		}
		for _, file := range files {
			releases = append(releases, surfaceOf(loaded.check(t, module+name, read(t, file))))
		}
	}

	added := slices.DeleteFunc(strings.Split(read(t, "testdata/added.txt"), "\n"), func(line string) bool {
		return line == "" || strings.HasPrefix(line, "#")
	})
	for _, difference := range compare(today, releases, added) {
		t.Error(difference)
	}
}

// compare lists what today lacks of the releases, and what it has beyond them and the added names.
func compare(today surface, releases []surface, added []string) []string {
	var differences []string
	released := map[string]bool{}
	for _, release := range releases {
		for name, facts := range release {
			released[name] = true
			for _, fact := range facts {
				if !slices.Contains(today[name], fact) {
					differences = append(differences, fmt.Sprintf("%s is no longer %s", name, fact))
				}
			}
		}
	}
	for name := range today {
		if !released[name] && !slices.Contains(added, name) {
			differences = append(differences, name+" is new, and not in added.txt")
		}
	}
	for _, name := range added {
		if released[name] || today[name] == nil {
			differences = append(differences, name+" is in added.txt, and not new")
		}
	}
	slices.Sort(differences)
	return slices.Compact(differences)
}

func TestTheComparisonLooksThroughAliases(t *testing.T) {
	const declarations = "type ID struct{ Name string }; type Record struct{ IDs []ID }; func (Record) First() ID"
	const aliases = `package p; import m "` + module + `internal/m"; type ID = m.ID; type Record = m.Record`
	released := surfaceOf(library{}.check(t, module+"p", "package p; "+declarations))

	for name, c := range map[string]struct {
		old, edited string
		added, want []string
	}{
		"the same":         {},
		"a private field":  {old: "IDs []ID", edited: "IDs []ID; seen bool"},
		"a field":          {old: "IDs []ID", edited: "IDs []ID; Seen bool", want: []string{"p.Record.Seen is new, and not in added.txt"}},
		"a listed field":   {old: "IDs []ID", edited: "IDs []ID; Seen bool", added: []string{"p.Record.Seen"}},
		"a stale list":     {added: []string{"p.Gone"}, want: []string{"p.Gone is in added.txt, and not new"}},
		"a method":         {old: "func", edited: "func (*ID) Reset(); func", want: []string{"p.ID.Reset is new, and not in added.txt"}},
		"another type":     {old: "Name string", edited: "Name int", want: []string{"p.ID.Name is no longer field string"}},
		"no longer a key":  {old: "Name string", edited: "Name string; tags []string", want: []string{"p.ID is no longer comparable"}},
		"another receiver": {old: "(Record)", edited: "(*Record)", want: []string{"p.Record.First is no longer method func()(p.ID)"}},
		"a promoted field": {
			old: "IDs []ID }", edited: "IDs []ID; extra }; type extra struct{ Seen bool }",
			want: []string{"p.Record.Seen is new, and not in added.txt"},
		},
		"a type behind a listed field": {
			old: "IDs []ID }", edited: "IDs []ID; More More }; type More struct{ Seen bool }",
			added: []string{"p.Record.More", "internal/m.More"}, want: []string{"internal/m.More.Seen is new, and not in added.txt"},
		},
	} {
		internal := library{}.check(t, module+"internal/m", "package m; "+strings.Replace(declarations, c.old, c.edited, 1))
		today := surfaceOf(library{internal.Path(): internal}.check(t, module+"p", aliases))
		if diff := cmp.Diff(c.want, compare(today, []surface{released}, c.added)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// A library holds packages by their path.
type library map[string]*types.Package

func load(t *testing.T, paths ...string) library {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, paths...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("cannot load", paths, err)
	}
	l := library{}
	for _, pkg := range loaded {
		l[pkg.PkgPath] = pkg.Types
	}
	return l
}

func (l library) Import(path string) (*types.Package, error) {
	if l[path] == nil {
		return nil, fmt.Errorf("the test has not loaded %s", path)
	}
	return l[path], nil
}

// check type-checks the declarations of a package.
func (l library) check(t *testing.T, path, source string) *types.Package {
	t.Helper()
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, path, source, 0)
	if err != nil {
		t.Fatal(err)
	}
	config := types.Config{Importer: l, IgnoreFuncBodies: true}
	pkg, err := config.Check(path, positions, []*ast.File{syntax}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
