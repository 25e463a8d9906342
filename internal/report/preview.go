package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tapguard/tapguard/internal/verdict"
)

// A row is one line of a preview: an object, a release or an action, or several that are folded together.
type row struct {
	verb    string
	subject string
	detail  string
	under   []string // lines that go below it
	lost    bool     // something is taken away

	section section
	kinds   []string // of each object that it stands for
	names   []string // of the same objects
}

// previewsByLoss returns the previews with those first that lose data, and then those that lose anything else.
func (r Report) previewsByLoss() []verdict.Preview {
	rank := func(p verdict.Preview) int {
		rank := 2
		for _, c := range p.Releases {
			if slices.ContainsFunc(c.Objects, func(o verdict.ObjectChange) bool { return o.HoldsData }) {
				return 0
			}
			deletes := slices.ContainsFunc(c.Objects, func(o verdict.ObjectChange) bool { return o.Action == verdict.Delete })
			removes := slices.ContainsFunc(listedValues(c), func(v verdict.ValueChange) bool { return v.Action == verdict.ValueRemoved })
			if isLost(c) || deletes || removes {
				rank = 1
			}
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(r.Previews), func(a, b verdict.Preview) int { return rank(a) - rank(b) })
}

// previewTitle says what happens to a package, such as `uds_package.core: update "core" 1.1.0 -> 1.2.0`.
func previewTitle(p verdict.Preview) string {
	words := []string{p.Address + ":", p.Action}
	if p.Deposed != "" {
		words[0] = fmt.Sprintf("%s (deposed object %s):", p.Address, p.Deposed)
	}
	if p.Package != "" {
		words = append(words, strconv.Quote(p.Package))
	}
	if p.From != "" && p.To != "" && p.From != p.To {
		words = append(words, p.From, "->", p.To)
	} else if version := cmp.Or(p.To, p.From); version != "" {
		words = append(words, version)
	}
	return strings.Join(words, " ")
}

// previewRows returns a package's rows, with what is lost first. Unless values are shown, they are folded to fit on a screen.
// The second result is the sentences that follow them.
func (r Report) previewRows(p verdict.Preview) (rows []row, closing []string) {
	objects, labelled := r.objectRows(p.Releases)
	if !r.ShowValues {
		objects = fold(objects)
	}
	rows = slices.Concat(objects, r.releaseRows(p.Releases), r.actionRows(p.Actions))
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.section, b.section) })

	switch {
	case labelled == 1:
		closing = append(closing, "and 1 object whose version labels alone change")
	case labelled > 1:
		closing = append(closing, fmt.Sprintf("and %d objects whose version labels alone change", labelled))
	}
	var assumed []string
	for _, c := range p.Releases {
		assumed = append(assumed, c.Assumed...)
	}
	if len(assumed) > 0 {
		slices.Sort(assumed)
		closing = append(closing, "what actions set is assumed to stay as it is: "+verdict.Few(slices.Compact(assumed)))
	}
	if slices.ContainsFunc(p.Releases, func(c verdict.ReleaseChange) bool { return c.FromState }) {
		closing = append(closing, "compared with a rendering of what is in state, since Helm's releases cannot be read")
	}
	if p.Incomplete != "" {
		closing = append(closing, "not all of its releases are known: "+p.Incomplete)
	}
	return rows, closing
}

// mostActions is how many of a package's actions are named, unless values are shown.
const mostActions = 4

func (r Report) actionRows(actions []verdict.ActionChange) []row {
	var rows []row
	for i, a := range actions {
		if i == mostActions-1 && len(actions) > mostActions && !r.ShowValues {
			return append(rows, row{section: ofActions, verb: "run", subject: fmt.Sprintf("%d more actions", len(actions)-i), detail: "new, changed or given other variables"})
		}
		detail := "new or changed, in component " + a.Component
		if !a.New {
			detail = fmt.Sprintf("uses %s, in component %s", verdict.Few(a.Variables), a.Component)
		}
		rows = append(rows, row{section: ofActions, verb: "run", subject: "action " + strconv.Quote(a.Name), detail: detail})
	}
	return rows
}

// textPreviews returns the previews for a terminal, each followed by an empty line.
func (r Report) textPreviews(colour bool) string {
	const widestSubject = 56
	var b strings.Builder
	for _, p := range r.previewsByLoss() {
		fmt.Fprintf(&b, "tf: %s %s\n", painted("preview:", "1", colour), Printable(previewTitle(p)))
		rows, closing := r.previewRows(p)
		width := 0
		for _, row := range rows {
			if n := utf8.RuneCountInString(row.subject); row.detail != "" && n <= widestSubject {
				width = max(width, n)
			}
		}
		for _, row := range rows {
			line := strings.TrimRight(fmt.Sprintf("%-*s  %s", width, row.subject, row.detail), " ")
			fmt.Fprintf(&b, "  %s %s\n", painted(fmt.Sprintf("%-9s", row.verb), "31", colour && row.lost), Printable(line))
			for _, line := range row.under {
				fmt.Fprintf(&b, "%14s%s\n", "", Printable(line))
			}
		}
		for _, line := range closing {
			fmt.Fprintf(&b, "  %s\n", Printable(line))
		}
		b.WriteString("\n")
	}
	return b.String()
}

func painted(text, ansi string, colour bool) string {
	if !colour {
		return text
	}
	return "\x1b[" + ansi + "m" + text + "\x1b[0m"
}
