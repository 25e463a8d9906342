package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/verdict"
)

// Unless values are shown, a package's releases are folded to these limits.
const (
	mostValues     = 8 // of one release
	mostValueLines = 12
	mostReleases   = 5 // that have the same action and remark
)

// byLoss is the order in which a release's values are listed.
var byLoss = []verdict.ValueAction{verdict.ValueRemoved, verdict.ValueChanged, verdict.ValueUnknown, verdict.ValueAdded}

func isLost(c verdict.ReleaseChange) bool {
	return c.Action != verdict.Install && c.Action != verdict.Upgrade
}

// releaseName returns "namespace/name". Zarf names the release of raw manifests by a hash, so that goes by the manifest's name.
func releaseName(c verdict.ReleaseChange) string {
	if c.Manifest == "" {
		return c.Release
	}
	namespace, _, _ := strings.Cut(c.Release, "/")
	return fmt.Sprintf("manifest %s/%s", namespace, c.Manifest)
}

// releaseRows returns the rows of a package's releases, with those first whose values change.
func (r Report) releaseRows(releases []verdict.ReleaseChange) []row {
	var withValues, plain []row
	for _, c := range releases {
		shown := row{verb: string(c.Action), subject: releaseName(c), detail: remark(c), lost: isLost(c), section: ofReleases, under: r.valueLines(c)}
		if shown.lost {
			shown.section = ofLostReleases
		}
		if len(shown.under) > 0 {
			withValues = append(withValues, shown)
		} else {
			plain = append(plain, shown)
		}
	}
	if !r.ShowValues {
		withValues = foldValues(withValues)
	}
	rows := slices.Concat(withValues, foldReleases(plain))
	for i, shown := range rows {
		if shown.detail != "" {
			rows[i].subject, rows[i].detail = fmt.Sprintf("%s (%s)", shown.subject, shown.detail), ""
		}
	}
	return rows
}

const (
	noObjectChanges = "no object changes"
	noValueChanges  = "no value changes"
)

func remark(c verdict.ReleaseChange) string {
	switch {
	case c.Problem != "":
		return "values unknown: " + c.Problem
	case c.ObjectsUnknown != "":
		return "objects unknown: " + c.ObjectsUnknown
	case c.Action == verdict.Orphan:
		return "keeps running, no longer deployed"
	case c.Action == verdict.Reinstall:
		return "uninstalled first"
	case c.Action != verdict.Upgrade:
		return ""
	case c.Rendered && len(c.Objects) == 0:
		return noObjectChanges
	case !c.Rendered && len(c.Values) == 0:
		return noValueChanges
	}
	return ""
}

// foldReleases counts the releases that have the same action and remark, where there are many.
func foldReleases(rows []row) []row {
	var folded []row
	for len(rows) > 0 {
		first := rows[0]
		isAlike := func(r row) bool { return r.verb == first.verb && r.detail == first.detail }
		alike := indexesWhere(rows, isAlike)
		isRoutine := first.verb == string(verdict.Upgrade) && slices.Contains([]string{"", noObjectChanges, noValueChanges}, first.detail)
		if len(alike) > mostReleases && !first.lost || len(alike) > 1 && isRoutine {
			first.subject = plural(len(alike), "release")
			rows = slices.DeleteFunc(rows, isAlike)
		} else {
			rows = rows[1:]
		}
		folded = append(folded, first)
	}
	return folded
}

// foldValues keeps the releases' values within their limit, and counts the releases that are past it.
func foldValues(rows []row) []row {
	lines := 0
	for i, r := range rows {
		lines += 1 + len(r.under)
		if lines > mostValueLines && i > 0 && !r.lost {
			return append(rows[:i], row{verb: "upgrade", subject: plural(len(rows)-i, "more release"), detail: "other values change", section: ofReleases})
		}
	}
	return rows
}

// listedValues returns the values of a release whose change has an effect. Without its objects, any may have.
func listedValues(c verdict.ReleaseChange) []verdict.ValueChange {
	if c.Rendered {
		return c.Effective
	}
	return c.Values
}

func (r Report) valueLines(c verdict.ReleaseChange) []string {
	values := listedValues(c)
	allUnknown := len(values) == 1 && values[0].Path == "."
	if c.Problem != "" && allUnknown || c.Action == verdict.Install && !r.ShowValues {
		return nil
	}
	values = slices.SortedStableFunc(slices.Values(values), func(a, b verdict.ValueChange) int {
		return slices.Index(byLoss, a.Action) - slices.Index(byLoss, b.Action)
	})
	var lines []string
	for i, v := range values {
		if i == mostValues-1 && len(values) > mostValues && !r.ShowValues {
			return append(lines, fmt.Sprintf("and %d more: %s", len(values)-i, tally(values[i:])))
		}
		if v.Path == "." {
			v.Path = "(any value)"
		}
		if !r.ShowValues {
			v.Before, v.After = "", ""
		}
		lines = append(lines, changeLines(string(v.Action), v.Path, v.Before, v.After)...)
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
