package api

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	// Imported so that go test runs this test again when they change.
	_ "github.com/tapguard/tapguard/guard"
	_ "github.com/tapguard/tapguard/patcher"
)

const module = "github.com/tapguard/tapguard/"

func TestTheAPIOnlyGrows(t *testing.T) {
	files, _ := filepath.Glob("testdata/*/*.go")
	if len(files) == 0 {
		t.Fatal("no released API to compare with")
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			today := load(t, module+strings.TrimSuffix(filepath.Base(file), ".go"))
			for _, change := range apidiff.Changes(declared(t, file, today), today).Changes {
				if !change.Compatible {
					t.Error(change.Message)
				}
			}
		})
	}
}

func load(t *testing.T, path string) *types.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, path)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("cannot load", path, err)
	}
	return loaded[0].Types
}

// declared type-checks a released API, against the dependencies of today's package.
func declared(t *testing.T, file string, today *types.Package) *types.Package {
	t.Helper()
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, file, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	config := types.Config{Importer: importsOf{today}, IgnoreFuncBodies: true}
	released, err := config.Check(today.Path(), positions, []*ast.File{syntax}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return released
}

type importsOf struct{ *types.Package }

func (p importsOf) Import(path string) (*types.Package, error) {
	for _, imported := range p.Imports() {
		if imported.Path() == path {
			imported.MarkComplete() // it holds only what the API refers to, which is enough
			return imported, nil
		}
	}
	return nil, fmt.Errorf("the API no longer refers to %s", path)
}
