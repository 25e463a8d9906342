package patcher_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"

	"github.com/tapguard/tapguard/patcher"
)

// A project is a working directory's files, by name. A file "env" holds NAME=VALUE
// lines, in whose values \n is a line break. A file "schema" holds a line for each
// thing that a provider has, as in "hashicorp/t resource t_a /tags". The workspace is "prod-eu".
type project map[string]string

func readProject(t *testing.T, dir string) project {
	t.Helper()
	p := project{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path.Join(dir, name))
		p[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (p project) files(keep func(name string) bool) []patcher.File {
	var files []patcher.File
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if keep(name) {
			files = append(files, patcher.File{Name: name, Text: []byte(p[name])})
		}
	}
	return files
}

func isConfiguration(name string) bool {
	ext := path.Ext(strings.TrimSuffix(name, ".json"))
	return ext == ".tf" || ext == ".tofu"
}

// modules follows local module calls from the root.
func (p project) modules() []patcher.Module {
	var modules []patcher.Module
	var visit func(dir, call string)
	visit = func(dir, call string) {
		i := slices.IndexFunc(modules, func(m patcher.Module) bool { return m.Dir == dir })
		if i < 0 {
			i = len(modules)
			files := p.files(func(name string) bool { return path.Dir(name) == dir && isConfiguration(name) })
			modules = append(modules, patcher.Module{Dir: dir, Files: files})
		}
		modules[i].Calls = append(modules[i].Calls, call)
		children, _ := modules[i].Children()
		for _, name := range slices.Sorted(maps.Keys(children)) {
			if child := path.Join(dir, children[name]); strings.HasPrefix(child, "modules/") && child != dir && len(call) < 20 {
				visit(child, strings.TrimPrefix(call+"."+name, "."))
			}
		}
	}
	visit(".", "")
	return modules
}

func (p project) inputs() patcher.Inputs {
	return patcher.Inputs{
		Workspace: "prod-eu",
		InSchema: func(q patcher.SchemaQuery) (bool, error) {
			if !strings.Contains(p["schema"], q.Provider+" ") {
				return false, fmt.Errorf("%s is not installed", q.Provider)
			}
			line := fmt.Sprintf("%s %s %s /%s", q.Provider, q.Kind, q.Type, strings.Join(q.Path, "/"))
			return slices.Contains(strings.Split(strings.ReplaceAll(p["schema"], "\r", ""), "\n"), line), nil
		},
		LookupEnv: func(name string) (string, bool) {
			for line := range strings.Lines(p["env"]) {
				if value, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), name+"="); ok {
					return strings.ReplaceAll(value, `\n`, "\n"), true
				}
			}
			return "", false
		},
		ReadFile: func(name string) ([]byte, error) {
			if text, ok := p[name]; ok {
				return []byte(text), nil
			}
			return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
		},
	}
}

func (p project) rules() (*patcher.Rules, hcl.Diagnostics) {
	return patcher.Parse(p.files(func(name string) bool { return path.Ext(name) == ".hcl" }), p.inputs())
}

// patch applies the project's rules, and checks what must hold of any result.
func (p project) patch(t testing.TB) (patcher.Result, hcl.Diagnostics) {
	t.Helper()
	rules, diags := p.rules()
	if diags.HasErrors() {
		return patcher.Result{}, diags
	}
	result, more := rules.Apply(rules.Split(p.modules()))
	for _, d := range more {
		if d.Summary == "Invalid result" && !strings.Contains(p["want/diagnostics"], d.Summary) {
			t.Fatalf("%s\n%s", d, p)
		}
	}
	for _, f := range result.Files {
		if _, diags := parse(f.Name, p[f.Name]); !diags.HasErrors() {
			if _, diags := parse(f.Name, string(f.Text)); diags.HasErrors() {
				t.Fatalf("the result does not parse: %s\n%s\n%s", diags, f.Text, p)
			}
		}
		checkChanges(t, p[f.Name], f)
	}
	return result, diags.Extend(more)
}

// patched returns the project's files after its rules, which must apply.
func (p project) patched(t testing.TB) project {
	t.Helper()
	result, diags := p.patch(t)
	if diags.HasErrors() {
		t.Fatalf("%s\n%s", diags, p)
	}
	after := maps.Clone(p)
	for _, f := range result.Files {
		after[f.Name] = string(f.Text)
	}
	return after
}

func (p project) String() string {
	var text strings.Builder
	for _, f := range p.files(func(string) bool { return true }) {
		fmt.Fprintf(&text, "-- %s --\n%s\n", f.Name, f.Text)
	}
	return text.String()
}

// checkChanges requires each line that no change claims to be the user's own.
func checkChanges(t testing.TB, original string, f patcher.Patched) {
	t.Helper()
	before, after := slices.Collect(strings.Lines(original)), slices.Collect(strings.Lines(string(f.Text)))
	kept := len(before)
	for _, c := range f.Changes {
		kept -= c.OldLines
		if len(c.By) == 0 {
			t.Fatalf("no operation accounts for %+v in:\n%s", c, f.Text)
		}
	}
	for i, line := range after {
		if at, by := f.Origin(i + 1); by == nil {
			kept--
			if at > len(before) || before[at-1] != line {
				t.Fatalf("line %d is not line %d of the original:\n%s\n%s", i+1, at, f.Text, original)
			}
		}
	}
	if kept != 0 {
		t.Fatalf("%d lines went missing outside %+v:\n%s", kept, f.Changes, f.Text)
	}
}

func parse(name, text string) (*hcl.File, hcl.Diagnostics) {
	if strings.HasSuffix(name, ".json") {
		return json.Parse([]byte(text), name)
	}
	return hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
}

func describe(diags hcl.Diagnostics) string {
	var text strings.Builder
	for _, d := range diags {
		if d.Subject != nil {
			fmt.Fprintf(&text, "%s:%d: ", d.Subject.Filename, d.Subject.Start.Line)
		}
		severity := map[hcl.DiagnosticSeverity]string{hcl.DiagError: "error", hcl.DiagWarning: "warning"}[d.Severity]
		fmt.Fprintf(&text, "%s: %s: %s\n", severity, d.Summary, d.Detail)
	}
	return text.String()
}
