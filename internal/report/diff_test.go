package report

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/patcher"
)

const rules = `resource "t" {
  remove {
    path = "/a"
  }
  set {
    path  = "/b"
    value = 2
  }
}
`

func diffOf(t *testing.T, f patcher.File, colour bool) (diff string, patched []byte) {
	t.Helper()
	r, diags := patcher.Parse([]patcher.File{{Name: "tap.hcl", Text: []byte(rules)}}, patcher.Inputs{})
	if diags != nil {
		t.Fatal(diags)
	}
	modules := []patcher.Module{{Dir: ".", Calls: []string{""}, Files: []patcher.File{f}}}
	result, diags := r.Apply(modules)
	if diags != nil {
		t.Fatal(diags)
	}
	var out strings.Builder
	onDisk := func(string) (patcher.File, bool) { return f, true }
	if err := WriteDiff(&out, result.Files, onDisk, colour); err != nil {
		t.Fatal(err)
	}
	return out.String(), result.Files[0].Text
}

const twoHunks = "resource \"t\" \"x\" {\n  a = 1\n  b = 2\n}\n#1\n#2\n#3\n#4\n#5\nresource \"t\" \"y\" { b = 1 }"

func TestEachHunkNamesItsOperations(t *testing.T) {
	got, _ := diffOf(t, patcher.File{Name: "main.tf", Text: []byte(twoHunks)}, false)
	want := `--- a/main.tf
+++ b/main.tf
@@ -1,5 +1,4 @@ tap.hcl:2
 resource "t" "x" {
-  a = 1
   b = 2
 }
 #1
@@ -7,4 +6,4 @@ tap.hcl:5
 #3
 #4
 #5
-resource "t" "y" { b = 1 }
\ No newline at end of file
+resource "t" "y" { b = 2 }
\ No newline at end of file
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDiffColour(t *testing.T) {
	got, _ := diffOf(t, patcher.File{Name: "main.tf", Text: []byte(twoHunks)}, true)
	for _, want := range []string{red + "-  a = 1" + reset + "\n   b = 2\n", green + "+resource", cyan + "@@ -1,5"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestGitAppliesIt(t *testing.T) {
	for name, text := range map[string]string{
		"main.tf":          twoHunks,
		"with space.tf":    "resource \"t\" \"x\" {\r\n  a = 1\r\n}\r\n",
		"tab\tand ü.tf":    "resource \"t\" \"x\" {}\nresource \"t\" \"y\" {\n  a = [\n    1,\n  ]\n}\n",
		"one-line.tf.json": `{"resource": {"t": {"x": {"a": 1}, "y": {}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			diff, want := diffOf(t, patcher.File{Name: name, Text: []byte(text)}, false)
			path := filepath.Join(t.TempDir(), name)
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			git := exec.Command("git", "apply")
			git.Dir, git.Stdin = filepath.Dir(path), strings.NewReader(diff)
			if out, err := git.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s\n%s", err, out, diff)
			}
			if got, _ := os.ReadFile(path); string(got) != string(want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
