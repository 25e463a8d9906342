package patcher_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestManual runs each rule of docs/rules.md on the page's sample block, and
// expects the lines that the page shows below it.
func TestManual(t *testing.T) {
	page, err := os.ReadFile("../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	p, shown := project{"env": "MIRROR=mirror.example"}, 0
	for _, fence := range regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$").FindAllStringSubmatch(string(page), -1) {
		switch language, text := fence[1], fence[2]; {
		case language == "json":
			p["timeouts.json"] = text
		case strings.HasPrefix(text, "tap {"):
			p["settings_tap.hcl"] = text
		case strings.HasPrefix(text, `resource "uds_package" "app"`):
			p["main.tf"] = text
		case language == "hcl":
			p["tap.hcl"] = text
		default:
			shown++
			if changedLines(t, p) != text {
				t.Errorf("%sgives:\n%swhere the page has:\n%s", p["tap.hcl"], changedLines(t, p), text)
			}
		}
	}
	if shown == 0 {
		t.Error("the page shows no results")
	}
}

func changedLines(t *testing.T, p project) string {
	t.Helper()
	result, diags := p.patch(t)
	if diags != nil {
		t.Fatal(diags)
	}
	var out strings.Builder
	list := func(mark, text string, first, count int) {
		for _, line := range slices.Collect(strings.Lines(text))[first-1:][:count] {
			out.WriteString(mark + line)
		}
	}
	for _, c := range result.Files[0].Changes {
		list("-", p["main.tf"], c.OldLine, c.OldLines)
		list("+", string(result.Files[0].Text), c.NewLine, c.NewLines)
	}
	return out.String()
}
