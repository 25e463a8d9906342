package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/verdict"
)

// markdownSummary returns the top of the report, which is all that some reviewers read: the verdict, and how much changes.
func (r Report) markdownSummary() string {
	heading := "passed"
	if r.Blocked() {
		heading = "refused"
	}
	conclusion := r.conclusion()
	if conclusion != r.Fallback { // the fallback can start with a file's name
		conclusion = capitalised(strings.TrimPrefix(conclusion, "refused: "))
	}
	paragraphs := []string{
		"## tapguard: " + heading,
		sentences(conclusion, r.countLesserFindings()),
		sentences(r.countObjects(), r.countUnknown()),
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n") + "\n"
}

// capitalised is for tf's own words, which start with an ASCII letter or a digit.
func capitalised(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

// sentences escapes each clause that is not empty, and ends it with a full stop.
func sentences(clauses ...string) string {
	var texts []string
	for _, clause := range clauses {
		if clause != "" {
			texts = append(texts, markdown(clause)+".")
		}
	}
	return strings.Join(texts, " ")
}

// countLesserFindings returns a text such as "2 warnings, 1 waived finding".
func (r Report) countLesserFindings() string {
	var counts []string
	if n := r.count(verdict.Warn); n > 0 {
		counts = append(counts, plural(n, "warning"))
	}
	if n := r.count(verdict.Waived); n > 0 {
		counts = append(counts, plural(n, "waived finding"))
	}
	return strings.Join(counts, ", ")
}

// countObjects returns a text such as "Objects: 1 to delete, 3 to update". It is empty if none changes.
func (r Report) countObjects() string {
	byVerb := map[string]int{}
	for _, p := range r.Previews {
		for _, c := range p.Releases {
			for _, o := range c.Objects {
				byVerb[verbOf(o)]++
			}
		}
	}
	var counts []string
	for _, verb := range []string{"delete", "keep", "restart", "update", "create"} {
		if byVerb[verb] > 0 {
			counts = append(counts, fmt.Sprintf("%d to %s", byVerb[verb], verb))
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return "Objects: " + strings.Join(counts, ", ")
}

// countUnknown says how many previews have a gap, so that no one takes the count of objects for the whole change.
func (r Report) countUnknown() string {
	isUnknown := func(c verdict.ReleaseChange) bool { return c.ObjectsUnknown != "" || c.Problem != "" }
	n := 0
	for _, p := range r.Previews {
		if p.Incomplete != "" || slices.ContainsFunc(p.Releases, isUnknown) {
			n++
		}
	}
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("The preview of %s is incomplete", plural(n, "package"))
}
