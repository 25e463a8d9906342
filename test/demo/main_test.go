package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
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
		`\nhello from tap\.hcl\n`,
		`1 imported, 0 added, 1 changed`,
		`\nNo changes\.`,
		`\nchartonly .*shar`,
		`\nmy-chartonly .*shar`,
		`\ntf: error: .*name-mismatch`,
		`-o name\nsecret/zarf-package-my-chartonly\n$`,
	} {
		at := regexp.MustCompile(want).FindStringIndex(rest)
		if at == nil {
			t.Fatalf("%s is missing or out of order in:\n%s", want, &out)
		}
		rest = rest[at[1]:]
	}
	if err := os.Remove(tmp); err != nil {
		t.Errorf("the demo left files behind: %v", err)
	}
}
