// Package report writes the guards' verdict for people and for programs. A
// finding quotes names that anyone with access to the cluster or a registry can
// choose, so each format escapes all text for its medium.
package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tapguard/tapguard/internal/verdict"
)

// A Report is the verdict on one plan.
type Report struct {
	Findings []verdict.Finding
	Previews []verdict.Preview
	Notes    []string
	Verified int      // packages that were compared with the cluster
	Deferred int      // sources that were left for the apply to read
	Cluster  *Cluster // nil if none was asked
	Dir      string   // the absolute directory that the findings' files are relative to
	Checkout string   // the root of the checkout on GitHub Actions, or empty
	Fallback string   // the verdict of a pass that compared no package with a cluster

	ShowValues bool // the previews are to show values, and not only their paths
}

// Cluster says which cluster was asked.
type Cluster struct {
	Context string `json:"context"`
	Server  string `json:"server"`
	UID     string `json:"uid,omitempty"`
}

func (c *Cluster) String() string {
	if c.Context == "" {
		return c.Server
	}
	return fmt.Sprintf("context %q (%s)", c.Context, c.Server)
}

// Formats are the ways to write a report as a document, by name. Text is not among them, because it takes a colour setting.
var Formats = map[string]func(Report, io.Writer) error{
	"json":     Report.writeJSON,
	"sarif":    Report.writeSARIF,
	"markdown": Report.writeMarkdown,
	"github":   Report.writeAnnotations,
}

// Blocked reports whether the plan must not be applied.
func (r Report) Blocked() bool { return r.count(verdict.Block) > 0 }

func (r Report) count(severity verdict.Severity) int {
	n := 0
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// conclusion is the report's last line. It can be empty.
func (r Report) conclusion() string {
	switch {
	case r.Blocked():
		return "refused: " + plural(r.count(verdict.Block), "finding") + " must be resolved first"
	case r.Cluster == nil || r.Verified+r.Deferred == 0:
		return r.Fallback
	}
	line := fmt.Sprintf("verified %s on %s", plural(r.Verified, "package"), r.Cluster)
	if r.Deferred > 0 {
		line += fmt.Sprintf("; %s left for the apply to read", plural(r.Deferred, "source"))
	}
	return line
}

// plural returns a count with its noun, which may be a kind such as NetworkPolicy or Ingress.
func plural(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ay"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "ss"):
		noun += "es"
	case !strings.HasSuffix(noun, "s"):
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// title is a finding's first line, in every format.
func title(f verdict.Finding) string {
	if f.Severity == verdict.Waived {
		return "waived: " + f.Summary
	}
	return f.Summary
}

// headline is the title with the name of its check.
func headline(f verdict.Finding) string { return Printable(fmt.Sprintf("%s [%s]", title(f), f.Check)) }

// facts returns the lines that place a finding, but for its file.
func (r Report) facts(f verdict.Finding) []string {
	var lines []string
	if f.Deployed != "" || f.Source != "" {
		var names []string
		if f.Deployed != "" {
			names = append(names, fmt.Sprintf("%q deployed", f.Deployed))
		}
		if f.Source != "" {
			names = append(names, fmt.Sprintf("%q in the source", f.Source))
		}
		lines = append(lines, fmt.Sprintf("package: %s, namespace override %s", strings.Join(names, ", "), cmp.Or(f.Namespace, "none")))
	}
	if r.Cluster != nil && (f.Address != "" || strings.Contains(f.Check, "cluster") || f.Check == "drift") {
		lines = append(lines, "cluster: "+r.Cluster.String())
	}
	if w := f.Waiver; w != nil {
		lines = append(lines, fmt.Sprintf("reason:  %s (%s:%d)", strings.Join(strings.Fields(w.Reason), " "), w.At.File, w.At.Line))
	}
	return lines
}

// body returns all of a finding below its title, as plain text. indent goes before the lines that are laid out in columns.
func (r Report) body(f verdict.Finding, indent string) string {
	paragraphs := [][]string{indented(indent, r.facts(f)), nonEmpty(f.Detail), indented(indent, effectTable(f.Effects))}
	for _, h := range f.Hints {
		paragraphs = append(paragraphs, append([]string{"Hint: " + h.Text}, indented("  ", code(h))...))
	}
	var texts []string
	for _, lines := range slices.DeleteFunc(paragraphs, func(lines []string) bool { return len(lines) == 0 }) {
		texts = append(texts, strings.Join(indented("", lines), "\n"))
	}
	return strings.Join(texts, "\n\n")
}

func nonEmpty(s string) []string {
	if s == "" {
		return nil
	}
	return []string{s}
}

// code returns the lines of a hint's HCL or command.
func code(h verdict.Hint) []string {
	if h.HCL+h.Shell == "" {
		return nil
	}
	return strings.Split(h.HCL+h.Shell, "\n")
}

// indented makes each of the lines printable, and puts the prefix before it.
func indented(prefix string, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = prefix + Printable(line)
	}
	return out
}

// Printable spells out what a terminal or a CI log would act on: control
// characters, line breaks, changes of direction, and the start of a log command.
func Printable(s string) string {
	var b strings.Builder
	for _, c := range s {
		if unicode.IsGraphic(c) {
			b.WriteRune(c)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	return strings.ReplaceAll(b.String(), "##[", `##\[`)
}

// repositoryPath returns a file's path as GitHub wants it, from the root of the
// checkout. Elsewhere it stays relative to the working directory.
func (r Report) repositoryPath(file string) string {
	root, rootErr := filepath.EvalSymlinks(r.Checkout)
	dir, dirErr := filepath.EvalSymlinks(r.Dir)
	if rootErr != nil || dirErr != nil || !filepath.IsAbs(root) {
		return file
	}
	full := file
	if !filepath.IsAbs(file) {
		full = filepath.Join(dir, file)
	}
	if rel, err := filepath.Rel(root, full); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return file
}
