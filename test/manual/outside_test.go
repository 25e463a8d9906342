//go:build outside

package manual

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/internal/versions"
	"github.com/tapguard/tapguard/patcher"
	"github.com/tapguard/tapguard/test/bed"
)

// TestOutsideCookbook applies each job of the cookbook to every module below a
// directory, such as checkouts of terraform-aws-modules. The results must parse, and
// differ in just the blocks that Explain names. AWS_SCHEMA is the output of
// "providers schema -json" in a directory that requires the AWS provider.
//
//	PUBLIC_MODULES=DIR AWS_SCHEMA=FILE go test -tags outside ./test/manual -run Outside -v
func TestOutsideCookbook(t *testing.T) {
	schemas, err := versions.ReadSchemas([]byte(read(t, os.Getenv("AWS_SCHEMA"))))
	if err != nil {
		t.Fatal(err)
	}
	inputs := patcher.Inputs{
		Workspace:       "prod",
		LookupEnv:       func(string) (string, bool) { return "set", true },
		InstalledSource: func(string) string { return "terraform-aws-modules/any/aws" },
		InSchema: func(q patcher.SchemaQuery) (bool, error) {
			if !strings.HasPrefix(q.Type, "aws_") {
				return false, nil
			}
			return schemas.Has(q)
		},
	}
	modules := publicModules(t)
	for _, job := range fence.FindAllStringSubmatch(read(t, bed.Path("docs", "cookbook.md")), -1) {
		text := strings.ReplaceAll(job[2], "required     = true", "") // no job fits every module
		rules, diags := patcher.Parse([]patcher.File{{Name: "tap.hcl", Text: []byte(text)}}, inputs)
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		changed := 0
		for _, m := range modules {
			for _, part := range rules.Split([]patcher.Module{m}) {
				changed += checkAgainstExplanation(t, rules, part)
			}
		}
		header, _, _ := strings.Cut(text, " {")
		t.Logf("%s changes %d blocks in %d modules", header, changed, len(modules))
	}
}

// publicModules gives each module the call paths that the cookbook names.
func publicModules(t *testing.T) []patcher.Module {
	t.Helper()
	var modules []patcher.Module
	err := filepath.WalkDir(os.Getenv("PUBLIC_MODULES"), func(dir string, _ fs.DirEntry, err error) error {
		names, _ := filepath.Glob(filepath.Join(dir, "*.tf"))
		m := patcher.Module{Dir: dir, Calls: []string{"bucket", "network", "prod"}}
		for _, name := range names {
			m.Files = append(m.Files, patcher.File{Name: name, Text: []byte(read(t, name))})
		}
		if len(names) > 0 {
			modules = append(modules, m)
		}
		return err
	})
	if err != nil || len(modules) == 0 {
		t.Fatal("PUBLIC_MODULES names no modules:", err)
	}
	return modules
}

// checkAgainstExplanation returns how many blocks differ.
func checkAgainstExplanation(t *testing.T, rules *patcher.Rules, m patcher.Module) int {
	t.Helper()
	result, diags := rules.Apply([]patcher.Module{m})
	if diags.HasErrors() {
		t.Errorf("%s: %v", m.Dir, diags)
		return 0
	}
	named := map[string]bool{}
	explanations, _ := rules.Explain([]patcher.Module{m})
	for _, o := range explanations[0].Outcomes {
		address, ofFirstCall := strings.CutPrefix(o.Address, "module."+m.Calls[0]+".")
		if ofFirstCall && o.Effect != patcher.Skipped && o.Effect != patcher.Unchanged {
			named[address] = true
		}
	}

	originals := map[string][]byte{}
	for _, f := range m.Files {
		originals[f.Name] = f.Text
	}
	differing := map[string]bool{}
	for _, f := range result.Files {
		before, after := pieces(t, f.Name, originals[f.Name]), pieces(t, f.Name, f.Text)
		for _, side := range []map[string]string{before, after} {
			for address := range side {
				if before[address] != after[address] {
					differing[address] = true
				}
			}
		}
	}
	if fmt.Sprint(named) != fmt.Sprint(differing) {
		t.Errorf("%s: the explanation names %v, but %v differ", m.Dir, named, differing)
	}
	return len(differing)
}

// pieces returns the text of each block by its address, and the words between blocks under "".
func pieces(t *testing.T, name string, text []byte) map[string]string {
	t.Helper()
	file, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	short := strings.NewReplacer("resource.", "", "variable.", "var.")
	found := map[string]string{}
	var between []byte
	at := 0
	for _, b := range file.Body.(*hclsyntax.Body).Blocks {
		found[short.Replace(b.Type+".")+strings.Join(b.Labels, ".")] += string(b.Range().SliceBytes(text))
		between = append(between, text[at:b.Range().Start.Byte]...)
		at = b.Range().End.Byte
	}
	found[""] = string(bytes.Join(bytes.Fields(append(between, text[at:]...)), []byte(" ")))
	return found
}
