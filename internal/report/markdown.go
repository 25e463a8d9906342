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

// markdown returns the report in at most limit bytes. Its parts are in the order in which a reviewer needs them.
func (r Report) markdown(limit int) string {
	parts := []part{{whole: r.markdownLosses()}}
	parts = append(parts, r.markdownFindings(verdict.Block)...)
	for _, note := range r.Notes {
		text := fmt.Sprintf("\n**Note:** %s\n", markdown(note))
		parts = append(parts, part{whole: text, brief: text})
	}
	parts = append(parts, r.markdownFindings(verdict.Warn)...)
	parts = append(parts, r.markdownFindings(verdict.Waived)...)
	for _, p := range r.previewsByLoss() {
		parts = append(parts, part{whole: markdownPreview(p), brief: markdownPreviewTitle(p)})
		for _, c := range p.Releases {
			if details := r.markdownDetails(c); details != "" {
				parts = append(parts, part{whole: details, last: true})
			}
		}
	}
	return fit(r.markdownSummary(), parts, limit)
}

// markdownFindings returns the findings of one severity. A warning shows only its title until
// the reader opens it, so that many warnings do not push the previews out of sight.
func (r Report) markdownFindings(severity verdict.Severity) []part {
	var parts []part
	for _, f := range r.Findings {
		if f.Severity != severity {
			continue
		}
		body := r.markdownBody(f)
		if severity == verdict.Warn && body != "" {
			body = folded("Details", body)
		}
		parts = append(parts, part{
			whole: markdownTitle(severity, f.Check, f.Summary) + body,
			brief: markdownTitle(severity, f.Check, fmt.Sprintf("%.500s", f.Summary)),
		})
	}
	return parts
}

// folded hides Markdown behind a title, which is HTML. The body starts with an empty line, and ends its last one.
func folded(title, body string) string {
	return "\n<details><summary>" + title + "</summary>\n" + body + "\n</details>\n"
}

func markdownTitle(severity verdict.Severity, check, summary string) string {
	label := map[verdict.Severity]string{verdict.Block: "Error", verdict.Warn: "Warning", verdict.Waived: "Waived"}[severity]
	return fmt.Sprintf("\n### %s: `%s`\n\n%s\n", label, check, markdown(summary))
}

// markdownBody returns all of a finding below its title.
func (r Report) markdownBody(f verdict.Finding) string {
	b := &strings.Builder{}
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
	return b.String()
}
