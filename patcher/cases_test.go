package patcher_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the wanted files in testdata/cases")

func casePaths(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob("testdata/cases/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	return paths
}

func readCase(t testing.TB, path string) (archive *txtar.Archive, input, want project) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	input, want = project{}, project{}
	archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool {
		name, wanted := strings.CutPrefix(f.Name, "want/")
		input[f.Name] = string(f.Data)
		if wanted {
			want[name] = string(f.Data)
		}
		return wanted
	})
	return archive, input, want
}

func outcome(t *testing.T, p project) project {
	t.Helper()
	result, diags := p.patch(t)
	got := project{}
	for _, f := range result.Files {
		name := f.Name
		for _, m := range p.modules() {
			if m.Dir == filepath.Dir(name) && !slices.Equal(m.Calls, f.Calls) {
				name += " for " + strings.Join(f.Calls, " ")
			}
		}
		got[name] = string(f.Text)
	}
	if _, wanted := p["want/explanation"]; wanted {
		got["explanation"] = explanation(p)
	}
	if len(diags) > 0 {
		got["diagnostics"] = describe(diags)
	}
	return got
}

func explanation(p project) string {
	rules, _ := p.rules()
	explanations, _ := rules.Explain(rules.Split(p.modules()))
	var text strings.Builder
	for _, e := range explanations {
		fmt.Fprintf(&text, "%d: %s\n", e.Rule.Start.Line, e.Header)
		for _, o := range e.Outcomes {
			fmt.Fprintln(&text, strings.TrimRight(fmt.Sprintf("  %s %s %s:%d %s", o.Effect, o.Address, o.File, o.Line, o.Reason), " "))
		}
	}
	return text.String()
}

func TestCases(t *testing.T) {
	for _, path := range casePaths(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, input, want := readCase(t, path)
			got := outcome(t, input)
			if *update {
				for _, name := range slices.Sorted(maps.Keys(got)) {
					archive.Files = append(archive.Files, txtar.File{Name: "want/" + name, Data: []byte(got[name])})
				}
				if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(map[string]string(want), map[string]string(got)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// TestCasesAsWindowsSavesThem expects each result to follow its own file: CRLF on
// every line, and the byte order mark still there.
func TestCasesAsWindowsSavesThem(t *testing.T) {
	windows := func(p project) project {
		saved := maps.Clone(p)
		for name, text := range p {
			if name == "env" || name == "diagnostics" || name == "explanation" || strings.Contains(name, "tap_created") {
				continue // no editor saves these
			}
			saved[name] = strings.ReplaceAll(text, "\n", "\r\n")
			file, _, _ := strings.Cut(name, " for ")
			if ext := filepath.Ext(file); ext == ".hcl" || ext == ".tf" || ext == ".json" && !isConfiguration(file) {
				saved[name] = "\uFEFF" + saved[name]
			}
		}
		return saved
	}
	for _, path := range casePaths(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			_, input, want := readCase(t, path)
			got := outcome(t, windows(input))
			for name := range got {
				got[name] = strings.ReplaceAll(got[name], `\r\n`, `\n`) // a heredoc's value, in JSON
			}
			if diff := cmp.Diff(map[string]string(windows(want)), map[string]string(got)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestWithoutSplitARuleMustBeForAllCalls(t *testing.T) {
	_, p, _ := readCase(t, "testdata/cases/per-call.txtar")
	rules, _ := p.rules()
	if _, diags := rules.Apply(p.modules()); !strings.Contains(describe(diags), "error: Rules differ between calls") {
		t.Errorf("got %s", describe(diags))
	}
}

func TestFaultsOfOtherEditors(t *testing.T) {
	dirs, err := os.ReadDir("testdata/editors")
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range dirs {
		t.Run(dir.Name(), func(t *testing.T) {
			input, want := readProject(t, "testdata/editors/"+dir.Name()), project{}
			for name, text := range input {
				if strings.HasPrefix(name, "want") {
					delete(input, name)
					want[strings.NewReplacer("want.tf", "main.tf", "want_", "").Replace(name)] = strings.ReplaceAll(text, "want_", "")
				}
			}
			if diff := cmp.Diff(meaning(t, want), meaning(t, input.patched(t))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// meaning lists the attributes of native files by their path, without layout or
// comments. Override files sort after the files that they override.
func meaning(t *testing.T, p project) map[string]string {
	t.Helper()
	facts := map[string]string{}
	var addBody func(at string, body *hclsyntax.Body, src []byte)
	addBody = func(at string, body *hclsyntax.Body, src []byte) {
		facts[at] = "block"
		for name, attr := range body.Attributes {
			facts[at+"/"+name] = spell(attr.Expr, src)
		}
		counts := map[string]int{}
		for _, b := range body.Blocks {
			header := strings.Join(append([]string{b.Type}, b.Labels...), " ")
			addBody(at+"/"+header+strings.Repeat("'", counts[header]), b.Body, src)
			if header != "locals" { // which all add up to one
				counts[header]++
			}
		}
	}
	for _, f := range p.files(isConfiguration) {
		file, diags := parse(f.Name, string(f.Text))
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		addBody(filepath.Dir(f.Name), file.Body.(*hclsyntax.Body), f.Text)
	}
	return facts
}

func spell(expr hcl.Expression, src []byte) string {
	var parts []string
	if v, diags := expr.Value(nil); !diags.HasErrors() {
		return v.GoString()
	} else if elements, diags := hcl.ExprList(expr); !diags.HasErrors() {
		for _, e := range elements {
			parts = append(parts, spell(e, src))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	} else if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		for _, pair := range pairs {
			parts = append(parts, spell(pair.Key, src)+" = "+spell(pair.Value, src))
		}
		return "{" + strings.Join(slices.Sorted(slices.Values(parts)), ", ") + "}"
	}
	return strings.Join(strings.Fields(string(expr.Range().SliceBytes(src))), "")
}
