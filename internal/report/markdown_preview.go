package report

import (
	"cmp"
	"fmt"
	"html"
	"slices"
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
				lines = append(lines, markdownLoss(p, row))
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

func markdownLoss(p verdict.Preview, loss row) string {
	what := loss.subject
	if loss.detail != "" {
		what += " (" + loss.detail + ")"
	}
	return fmt.Sprintf("- **%s** %s, in %s\n", loss.verb, markdown(what), markdown(p.Address))
}

func markdownPreviewTitle(p verdict.Preview) string {
	return fmt.Sprintf("\n### Preview: %s\n", markdown(previewTitle(p)))
}

// markdownPreview returns one preview as a section with a table. It never has old or new values, which are left for each release's details.
func markdownPreview(p verdict.Preview) string {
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
		fmt.Fprintf(&b, "\n%s\n", sentences(capitalised(line)))
	}
	return b.String()
}

// markdownDetails returns all that changes in one release, folded away until the reader opens it. It is empty if nothing does.
func (r Report) markdownDetails(c verdict.ReleaseChange) string {
	bySection := func(a, b verdict.ObjectChange) int { return cmp.Compare(sectionOf(a), sectionOf(b)) }
	var lines []string
	for _, o := range slices.SortedStableFunc(slices.Values(c.Objects), bySection) {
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
	return folded("<code>"+html.EscapeString(Printable(title))+"</code>", fmt.Sprintf("\n%[1]stext\n%[2]s\n%[1]s\n", fence(text, 3), text))
}
