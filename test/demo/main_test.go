package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/test/bed"
)

// start returns the demo's shell. When the test ends, it closes the shell and checks that no file is left.
func start(t *testing.T) *bed.Shell {
	t.Helper()
	// Not t.TempDir: its name is too long for the provider's socket.
	tmp, err := os.MkdirTemp("", "demo") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", tmp)

	shell, err := startCluster(t.Context(), t.Output(), false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		shell.Close()
		if err := os.Remove(tmp); err != nil {
			t.Errorf("files were left behind: %v", err)
		}
	})
	return shell
}

// A block is a fenced block of a Markdown page.
type block struct{ language, text string }

func blocksOf(t *testing.T, path ...string) []block {
	t.Helper()
	page, err := os.ReadFile(bed.Path(path...))
	if err != nil {
		t.Fatal(err)
	}
	var blocks []block
	for _, m := range regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$").FindAllStringSubmatch(string(page), -1) {
		blocks = append(blocks, block{m[1], m[2]})
	}
	if len(blocks) == 0 {
		t.Fatal(path, "has no blocks")
	}
	return blocks
}

// expect checks that the output has each of the texts, in order, and none of the bundle's secrets.
func expect(t *testing.T, output string, texts ...string) {
	t.Helper()
	rest := output
	for _, text := range texts {
		var found bool
		_, rest, found = strings.Cut(rest, text)
		if !found {
			t.Fatalf("this is missing or out of order:\n%s\nin:\n%s", text, output)
		}
	}
	if strings.Contains(output, "not-a-real") {
		t.Errorf("a secret of the bundle is in:\n%s", output)
	}
}

func TestDemoTellsItsStory(t *testing.T) {
	var out strings.Builder
	if err := tell(&stage{ctx: t.Context(), shell: start(t), out: &out}); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	const annotate = "kubectl annotate persistentvolumeclaim uploads --namespace shop --overwrite helm.sh/resource-policy=keep\n"
	expect(t, out.String(),
		"\nWrote adopted.tf",
		"2 imported, 0 added, 2 changed",
		`= "1.0.0" -> (known after apply)`,
		"restart   Deployment shop/web",
		"0 added, 1 changed",
		"[data-loss]",
		"    "+annotate,
		"\n$ "+annotate,
		"keep      PersistentVolumeClaim shop/uploads",
		"0 added, 1 changed",
		"\npersistentvolumeclaim/uploads\n",
	)

	// The README opens with some of the refusal's lines.
	expect(t, out.String(), strings.SplitAfter(blocksOf(t, "README.md")[0].text, "\n")...)
}
