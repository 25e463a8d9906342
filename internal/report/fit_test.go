package report

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestALongReportIsCutToFit(t *testing.T) {
	for _, c := range []struct {
		copies int
		name   string
		says   string
	}{
		{1, "web", ""},
		{200, "web", "shortened, and 0 left out"},
		{3000, "wéb", "left out"},
		{1, strings.Repeat("x", 100_000), "1 part shortened"},
	} {
		r := sample(c.name)
		r.Findings = slices.Repeat(r.Findings[:1], c.copies)
		got := written(t, r, Formats["markdown"])
		cut := strings.Contains(got, "cut to fit")
		if len(got) > 65_536 || cut != (c.says != "") || !strings.Contains(got, c.says) || !strings.Contains(got, "### Error: `shared-release`") || strings.Count(got, "```")%2 != 0 {
			t.Errorf("%d findings take %d bytes, and end:\n%s", c.copies, len(got), got[max(0, len(got)-300):])
		}
	}
}

func TestTheJobSummaryLeavesRoomForWhatIsThere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "summary")
	if err := os.WriteFile(path, make([]byte, maxSummary-5000), 0o600); err != nil {
		t.Fatal(err)
	}
	r := sample("web")
	r.Findings = slices.Repeat(r.Findings, 100)
	if err := r.WriteActions(io.Discard, path); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); len(got) > maxSummary || !strings.Contains(string(got), "cut to fit") {
		t.Errorf("the summary has %d bytes", len(got))
	}
}
