package report

import (
	"fmt"
	"html"
	"strings"

	"github.com/tapguard/tapguard/internal/verdict"
)

// markdownLosses lists what the change deletes or leaves behind, for the top of the report. It is empty if nothing is lost.
func (r Report) markdownLosses() string {
	const mostLosses = 30
	var lines []string
	for _, p := range r.previewsByLoss() {
		rows, _ := Report{}.previewRows(p)
		for _, row := range rows {
			if row.lost {
				lines = append(lines, fmt.Sprintf("- **%s** %s, in %s\n", row.verb, markdown(strings.Join(append([]string{row.subject}, nonEmpty(row.detail)...), ": ")), markdown(p.Address)))
			}
		}
	}
	if len(lines) > mostLosses {
		lines = append(lines[:mostLosses], fmt.Sprintf("- and %d more\n", len(lines)-mostLosses))
	}
	if len(lines) == 0 {
		return ""
	}
	return "\n### What is lost\n\n" + strings.Join(lines, "")
}

func markdownPreviewTitle(p verdict.Preview) string {
	return fmt.Sprintf("\n### Preview: %s\n", markdown(previewTitle(p)))
}

// markdownPreview returns one preview as a section with a table. Values are left for each release's details.
func (r Report) markdownPreview(p verdict.Preview) string {
	var b strings.Builder
	b.WriteString(markdownPreviewTitle(p))
	rows, closing := Report{}.previewRows(p)
	if len(rows) > 0 {
		b.WriteString("\n| Action | What | Change |\n|---|---|---|\n")
	}
	for _, row := range rows {
		if row.lost {
			row.verb = "**" + row.verb + "**"
		}
		var cell []string
		for _, line := range append(nonEmpty(row.detail), row.under...) {
			cell = append(cell, markdown(line))
		}
		fmt.Fprintf(&b, "| %s | %s | %s |\n", row.verb, markdown(row.subject), strings.Join(cell, "<br>"))
	}
	for _, line := range closing {
		fmt.Fprintf(&b, "\n%s%s.\n", strings.ToUpper(line[:1]), markdown(line[1:]))
	}
	return b.String()
}

// markdownDetails returns all that changes in one release, folded away until the reader opens it. It is empty if nothing does.
func (r Report) markdownDetails(c verdict.ReleaseChange) string {
	var lines []string
	for _, o := range c.Objects {
		shown := Report{ShowValues: true}.objectRow(o)
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%-7s %s  %s", shown.verb, shown.subject, shown.detail)))
		lines = append(lines, indented("  ", shown.under)...)
	}
	if values := r.valueLines(c); r.ShowValues && len(values) > 0 {
		lines = append(append(lines, "values"), indented("  ", values)...)
	}
	if len(lines) == 0 {
		return ""
	}
	text := strings.Join(indented("", lines), "\n")
	title := fmt.Sprintf("%s %s: %s", c.Action, releaseName(c), plural(len(c.Objects), "object"))
	return fmt.Sprintf("\n<details><summary><code>%s</code></summary>\n\n%[2]stext\n%[3]s\n%[2]s\n\n</details>\n", html.EscapeString(Printable(title)), fence(text, 3), text)
}
