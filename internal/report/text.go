package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/tapguard/tapguard/internal/verdict"
)

// WriteLog is WriteText for a plan or an apply, whose output tools take for the engine's. Those such
// as tfcmt see a failure only in a line that starts with "Error: ", and report what follows it.
func (r Report) WriteLog(w io.Writer, colour bool) error {
	if r.Blocked() {
		if _, err := io.WriteString(w, "Error: tf refused this run\n\n"); err != nil {
			return err
		}
	}
	return r.WriteText(w, colour)
}

// WriteText writes the previews, the findings and the verdict for a terminal. It writes nothing if there is nothing to say.
func (r Report) WriteText(w io.Writer, colour bool) error {
	var b strings.Builder
	say := func(label, ansi, text string) {
		fmt.Fprintf(&b, "tf: %s %s\n", painted(label, ansi, colour), Printable(text))
	}
	block := func(prefix string, lines []string) {
		for _, line := range indented(prefix, lines) {
			b.WriteString(line + "\n")
		}
	}
	b.WriteString(r.textPreviews(colour))
	for i, f := range r.Findings {
		label, ansi := "warning:", "1;33"
		if f.Severity == verdict.Block {
			label, ansi = "error:", "1;31"
		}
		say(label, ansi, fmt.Sprintf("%s [%s]", title(f), f.Check))
		// Findings about several objects of one resource are placed once.
		if i == 0 || f.Object == "" || f.Waiver != nil || r.Findings[i-1].Address != f.Address {
			if f.At.File != "" {
				block("  ", []string{fmt.Sprintf("at:      %s:%d", f.At.File, f.At.Line)})
			}
			block("  ", r.facts(f))
		}
		block("  ", nonEmpty(f.Detail))
		if len(f.Effects) > 0 {
			b.WriteString("\n")
			block("  ", effectTable(f.Effects))
			b.WriteString("\n")
		}
		for _, h := range f.Hints {
			say("hint:", "36", h.Text)
			block("    ", code(h))
		}
		b.WriteString("\n")
	}
	for _, note := range r.Notes {
		say("note:", "36", note)
	}
	if line := r.conclusion(); line != "" {
		fmt.Fprintf(&b, "tf: %s\n", Printable(line))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

var effectHeader = []string{"KIND", "NAME", "BEFORE", "AFTER"}

func effectRows(effects []verdict.Effect) [][]string {
	rows := make([][]string, len(effects))
	for i, e := range effects {
		rows[i] = []string{e.Kind, e.Name, e.Before, e.After}
	}
	return rows
}

func effectTable(effects []verdict.Effect) []string {
	if len(effects) == 0 {
		return nil
	}
	return Table(effectHeader, effectRows(effects))
}

// Table returns the lines of a table with aligned, printable cells.
func Table(header []string, rows [][]string) []string {
	var b strings.Builder
	tw := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{header}, rows...) {
		_, _ = io.WriteString(tw, strings.Join(indented("", row), "\t")+"\n") // a Builder cannot fail
	}
	_ = tw.Flush()
	lines := strings.Split(strings.TrimSuffix(b.String(), "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}
