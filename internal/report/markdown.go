package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tapguard/tapguard/internal/verdict"
)

var (
	// An underscore between letters is left alone: Markdown does too, and most addresses have one.
	markdownSpecial = regexp.MustCompile("[\\\\`*\\[\\]<>&|~#$!]|\\b_+|_+\\b")
	// GitHub links these in plain text, escaped or not, and a mention notifies people.
	markdownLinked = regexp.MustCompile(`[^\s(]*(@|://|www\.)[^\s)]*`)
	backticks      = regexp.MustCompile("`+")
)

// markdown escapes text for use within a line or a table cell.
func markdown(s string) string {
	s = Printable(s)
	escape := func(s string) string {
		return markdownSpecial.ReplaceAllStringFunc(s, func(m string) string { return `\` + strings.Join(strings.Split(m, ""), `\`) })
	}
	var b strings.Builder
	done := 0
	for _, link := range markdownLinked.FindAllStringIndex(s, -1) {
		word := strings.ReplaceAll(s[link[0]:link[1]], "|", `\|`)
		ticks := fence(word, 1)
		b.WriteString(escape(s[done:link[0]]) + ticks + " " + word + " " + ticks)
		done = link[1]
	}
	return b.String() + escape(s[done:])
}

// fence returns a run of backticks that is longer than any in s.
func fence(s string, least int) string {
	for _, run := range backticks.FindAllString(s, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func (r Report) writeMarkdown(w io.Writer) error {
	_, err := io.WriteString(w, r.markdown(maxComment))
	return err
}

// markdown returns the report in at most limit bytes.
func (r Report) markdown(limit int) string {
	heading := "passed"
	if r.Blocked() {
		heading = "refused"
	}
	head := fmt.Sprintf("## tapguard: %s\n\n%s\n", heading, markdown(strings.TrimPrefix(r.conclusion(), "refused: ")))
	var parts []part
	if losses := r.markdownLosses(); losses != "" {
		parts = append(parts, part{whole: losses})
	}
	for _, f := range r.Findings {
		var whole strings.Builder
		r.markdownFinding(&whole, f)
		parts = append(parts, part{whole: whole.String(), brief: markdownTitle(f.Severity, f.Check, fmt.Sprintf("%.500s", f.Summary))})
	}
	for _, p := range r.previewsByLoss() {
		parts = append(parts, part{whole: r.markdownPreview(p), brief: markdownPreviewTitle(p)})
		for _, c := range p.Releases {
			if details := r.markdownDetails(c); details != "" {
				parts = append(parts, part{whole: details, last: true})
			}
		}
	}
	for _, note := range r.Notes {
		text := fmt.Sprintf("\n**Note:** %s\n", markdown(note))
		parts = append(parts, part{whole: text, brief: text})
	}
	return fit(head, parts, limit)
}

func markdownTitle(severity verdict.Severity, check, summary string) string {
	label := map[verdict.Severity]string{verdict.Block: "Error", verdict.Warn: "Warning", verdict.Waived: "Waived"}[severity]
	return fmt.Sprintf("\n### %s: `%s`\n\n%s\n", label, check, markdown(summary))
}

func (r Report) markdownFinding(b *strings.Builder, f verdict.Finding) {
	b.WriteString(markdownTitle(f.Severity, f.Check, f.Summary))
	facts := r.facts(f)
	if f.At.File != "" {
		facts = append([]string{fmt.Sprintf("at: %s:%d", r.repositoryPath(f.At.File), f.At.Line)}, facts...)
	}
	if len(facts) > 0 {
		b.WriteString("\n")
	}
	for _, fact := range facts {
		fmt.Fprintf(b, "- %s\n", markdown(fact))
	}
	if f.Detail != "" {
		fmt.Fprintf(b, "\n%s\n", markdown(f.Detail))
	}
	if len(f.Effects) > 0 {
		b.WriteString("\n| Kind | Name | Before | After |\n|---|---|---|---|\n")
		for _, row := range effectRows(f.Effects) {
			for _, cell := range row {
				fmt.Fprintf(b, "| %s ", markdown(cell))
			}
			b.WriteString("|\n")
		}
	}
	for _, h := range f.Hints {
		fmt.Fprintf(b, "\n**Hint:** %s\n", markdown(h.Text))
		if text := strings.Join(indented("", code(h)), "\n"); text != "" {
			language := "sh"
			if h.HCL != "" {
				language = "hcl"
			}
			fmt.Fprintf(b, "\n%[1]s%[2]s\n%[3]s\n%[1]s\n", fence(text, 3), language, text)
		}
	}
}
