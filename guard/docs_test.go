package guard

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualHasEachCheckWithItsFix(t *testing.T) {
	page, err := os.ReadFile("../docs/checks.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range checks {
		row := regexp.MustCompile(`(?m)^\| \[.` + c.name + `.\].*`).Find(page)
		if row == nil || strings.Contains(string(row), "waivable") != c.is(waivable) {
			t.Errorf("%s: waivable is %t, and its row is %q", c.name, c.is(waivable), row)
		}

		_, rest, _ := strings.Cut(string(page), "\n### "+c.name+"\n")
		section, _, _ := strings.Cut(rest, "\n#")
		if !strings.Contains(section, "**Fix.**") && !strings.Contains(section, "| Fix |") {
			t.Errorf("%s has no section with a fix", c.name)
		}
	}
}
