package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/internal/verdict"
)

// mostValues is how many of one release's values are listed, unless the values themselves were asked for.
const mostValues = 8

// byLoss is the order in which a release's values are listed.
var byLoss = []verdict.ValueAction{verdict.ValueRemoved, verdict.ValueChanged, verdict.ValueUnknown, verdict.ValueAdded}

// previewsByLoss returns the previews with those first that lose a release or a value.
func (r Report) previewsByLoss() []verdict.Preview {
	loses := func(c verdict.ReleaseChange) bool {
		removed := func(v verdict.ValueChange) bool { return v.Action == verdict.ValueRemoved }
		return c.Action != verdict.Install && c.Action != verdict.Upgrade || slices.ContainsFunc(c.Values, removed)
	}
	var losing, others []verdict.Preview
	for _, p := range r.Previews {
		if slices.ContainsFunc(p.Releases, loses) {
			losing = append(losing, p)
		} else {
			others = append(others, p)
		}
	}
	return append(losing, others...)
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

// A previewRow is one release, or all those that are folded away.
type previewRow struct {
	action  verdict.ReleaseAction
	release string
	remark  string
	values  []string
}

func (r Report) previewRows(p verdict.Preview) []previewRow {
	var rows, unchanged []previewRow
	for _, c := range p.Releases {
		row := previewRow{action: c.Action, release: c.Release, remark: remark(c)}
		switch {
		case c.Action == verdict.Upgrade && len(c.Values) == 0:
			row.remark = "no value changes"
			unchanged = append(unchanged, row)
			continue
		case c.Problem != "" && len(c.Values) == 1 && c.Values[0].Path == ".":
		case c.Action != verdict.Install || r.ShowValues:
			row.values = r.valueLines(c.Values)
		}
		rows = append(rows, row)
	}
	if len(unchanged) > 1 {
		unchanged = []previewRow{{action: verdict.Upgrade, release: plural(len(unchanged), "release"), remark: "no value changes"}}
	}
	return append(rows, unchanged...)
}

func remark(c verdict.ReleaseChange) string {
	switch {
	case c.Problem != "":
		return "values unknown: " + c.Problem
	case c.Action == verdict.Orphan:
		return "keeps running, no longer deployed"
	case c.Action == verdict.Reinstall:
		return "uninstalled first"
	}
	return ""
}

func (r Report) valueLines(values []verdict.ValueChange) []string {
	values = slices.SortedStableFunc(slices.Values(values), func(a, b verdict.ValueChange) int {
		return slices.Index(byLoss, a.Action) - slices.Index(byLoss, b.Action)
	})
	var lines []string
	for i, v := range values {
		if i == mostValues-1 && len(values) > mostValues && !r.ShowValues {
			return append(lines, fmt.Sprintf("and %d more: %s", len(values)-i, tally(values[i:])))
		}
		line := fmt.Sprintf("%-7s %s", v.Action, v.Path)
		if v.Path == "." {
			line = fmt.Sprintf("%-7s %s", v.Action, "(any value)")
		}
		if sides := slices.DeleteFunc([]string{v.Before, v.After}, func(s string) bool { return s == "" }); r.ShowValues && len(sides) > 0 {
			line += ": " + strings.Join(sides, " -> ")
		}
		lines = append(lines, line)
	}
	return lines
}

// tally counts values by action, as in "2 change, 5 add".
func tally(values []verdict.ValueChange) string {
	counts := map[verdict.ValueAction]int{}
	for _, v := range values {
		counts[v.Action]++
	}
	var parts []string
	for _, action := range byLoss {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[action], action))
		}
	}
	return strings.Join(parts, ", ")
}

func incompleteLine(p verdict.Preview) string {
	return "not all of its releases are known: " + p.Incomplete
}

// textPreviews returns the previews for a terminal, each followed by an empty line.
func (r Report) textPreviews(colour bool) string {
	var b strings.Builder
	for _, p := range r.previewsByLoss() {
		fmt.Fprintf(&b, "tf: %s %s\n", painted("preview:", "1", colour), Printable(previewTitle(p)))
		for _, row := range r.previewRows(p) {
			lost := row.action != verdict.Install && row.action != verdict.Upgrade
			line := row.release
			if row.remark != "" {
				line += " (" + row.remark + ")"
			}
			fmt.Fprintf(&b, "  %s %s\n", painted(fmt.Sprintf("%-9s", row.action), "31", colour && lost), Printable(line))
			for _, value := range row.values {
				fmt.Fprintf(&b, "%14s%s\n", "", Printable(value))
			}
		}
		if p.Incomplete != "" {
			fmt.Fprintf(&b, "  %s\n", incompleteLine(p))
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

func markdownPreviewTitle(p verdict.Preview) string {
	return fmt.Sprintf("\n### Preview: %s\n", markdown(previewTitle(p)))
}

// markdownPreview returns one preview as a section with a table.
func (r Report) markdownPreview(p verdict.Preview) string {
	var b strings.Builder
	b.WriteString(markdownPreviewTitle(p))
	rows := r.previewRows(p)
	if len(rows) > 0 {
		b.WriteString("\n| Action | Release | Values |\n|---|---|---|\n")
	}
	for _, row := range rows {
		action := string(row.action)
		if row.action != verdict.Install && row.action != verdict.Upgrade {
			action = "**" + action + "**"
		}
		var cell []string
		for _, line := range append(nonEmpty(row.remark), row.values...) {
			cell = append(cell, markdown(line))
		}
		fmt.Fprintf(&b, "| %s | %s | %s |\n", action, markdown(row.release), strings.Join(cell, "<br>"))
	}
	if p.Incomplete != "" {
		fmt.Fprintf(&b, "\nNot all of its releases are known: %s.\n", p.Incomplete)
	}
	return b.String()
}

type jsonChange struct {
	Address    string        `json:"address"`
	Deposed    string        `json:"deposed,omitempty"`
	Action     string        `json:"action"`
	Package    string        `json:"package,omitempty"`
	From       string        `json:"from,omitempty"`
	To         string        `json:"to,omitempty"`
	Releases   []jsonRelease `json:"releases"`
	Incomplete string        `json:"incomplete,omitempty"`
}

type jsonRelease struct {
	Release   string                `json:"release"`
	Action    verdict.ReleaseAction `json:"action"`
	Component string                `json:"component"`
	Values    []jsonValue           `json:"values"`
	Problem   string                `json:"problem,omitempty"`
}

type jsonValue struct {
	Path      string              `json:"path"`
	Action    verdict.ValueAction `json:"action"`
	Before    json.RawMessage     `json:"before,omitempty"`
	After     json.RawMessage     `json:"after,omitempty"`
	Sensitive bool                `json:"sensitive,omitempty"`
}

func (r Report) jsonChanges() []jsonChange {
	changes := []jsonChange{}
	for _, p := range r.Previews {
		change := jsonChange{p.Address, p.Deposed, p.Action, p.Package, p.From, p.To, []jsonRelease{}, p.Incomplete}
		for _, c := range p.Releases {
			release := jsonRelease{c.Release, c.Action, c.Component, []jsonValue{}, c.Problem}
			for _, v := range c.Values {
				out := jsonValue{Path: v.Path, Action: v.Action}
				if r.ShowValues {
					out.Before, out.After = shownJSON(v.Before), shownJSON(v.After)
					out.Sensitive = v.Before != "" && out.Before == nil || v.After != "" && out.After == nil
				}
				release.Values = append(release.Values, out)
			}
			change.Releases = append(change.Releases, release)
		}
		changes = append(changes, change)
	}
	return changes
}

// shownJSON returns nil for a side that is missing or hidden.
func shownJSON(side string) json.RawMessage {
	if !json.Valid([]byte(side)) {
		return nil
	}
	return json.RawMessage(side)
}
