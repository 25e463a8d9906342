package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/test/bed"
)

func TestDemoTellsItsStoryAndCleansUp(t *testing.T) {
	// Not t.TempDir: its name is too long for the provider's socket.
	tmp, err := os.MkdirTemp("", "demo") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", tmp)

	var out strings.Builder
	if err := demo(t.Context(), &out, false); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	rest := out.String()
	for _, want := range []string{
		`\nWrote adopted\.tf`,
		`4 imported, 0 added, 4 changed`,
		`version += "1\.1\.0" -> \(known after apply\)`,
		regexp.QuoteMeta(readmePreview(t)),
		`tf: hint: .*\n +helm uninstall scanner --namespace scanner\n`,
		`\n\$ helm uninstall scanner --namespace scanner\n`,
		`0 added, 1 changed`,
		`\nretention: 180d\n`,
		`change +domain: "prod\.example" -> "apps\.example"`,
	} {
		at := regexp.MustCompile(want).FindStringIndex(rest)
		if at == nil {
			t.Fatalf("%s is missing or out of order in:\n%s", want, &out)
		}
		rest = rest[at[1]:]
	}
	if strings.Contains(out.String(), "not-a-real") {
		t.Errorf("a secret of the bundle is in:\n%s", &out)
	}
	if err := os.Remove(tmp); err != nil {
		t.Errorf("the demo left files behind: %v", err)
	}
}

// readmePreview returns the output that the README opens with.
func readmePreview(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(bed.Path("README.md"))
	block := regexp.MustCompile("(?s)```text\n(.+?)```").FindSubmatch(text)
	if err != nil || block == nil {
		t.Fatal("the README shows no output:", err)
	}
	return string(block[1])
}
