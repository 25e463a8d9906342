package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// mostObjects is how many rows of objects a package gets, apart from those that lose data.
	mostObjects = 20
	// manyAlike is the number of objects with the same change from which they always share a row.
	manyAlike = 6
)

// fold shortens rows that are in order of section. What is common is counted, so that what is rare stays in sight.
// A row that loses data is never folded.
func fold(rows []row) []row {
	for {
		group := largestAlike(rows)
		if len(group) < 2 || len(group) < manyAlike && len(rows) <= mostObjects {
			break
		}
		rows = merged(rows, group, rows[group[0]].detail)
	}
	// A platform's upgrade changes most of its CRDs, and naming a few of them would say little.
	crds := indexesWhere(rows, func(r row) bool { return r.section == ofDefinitions && r.verb == "update" })
	if len(rows) > mostObjects && len(crds) > 2 {
		rows = merged(rows, crds, "")
	}
	// If that is not enough, the last sections give up their last rows.
	for s := ofHooks; s > ofLostData && len(rows) > mostObjects; s-- {
		for _, verb := range []string{"create", "update", "hook", "restart", "keep", "delete"} {
			group := indexesWhere(rows, func(r row) bool { return r.section == s && r.verb == verb })
			excess := len(rows) - mostObjects
			if excess > 0 && len(group) > 1 {
				rows = merged(rows, group[max(0, len(group)-excess-1):], "")
			}
		}
	}
	return rows
}

// largestAlike returns the most single objects that have the same change. Pairs are folded last of all, by their section.
func largestAlike(rows []row) []int {
	type change struct {
		section      section
		verb, detail string
	}
	groups := map[change][]int{}
	var largest []int
	for i, r := range rows {
		if len(r.kinds) > 1 || r.section == ofLostData {
			continue
		}
		key := change{r.section, r.verb, r.detail}
		groups[key] = append(groups[key], i)
		if len(groups[key]) > max(len(largest), 2) {
			largest = groups[key]
		}
	}
	return largest
}

func indexesWhere(rows []row, wanted func(row) bool) []int {
	var indexes []int
	for i, r := range rows {
		if wanted(r) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// merged replaces some rows of one section and verb with a row that counts their objects. It goes at the end of the section.
func merged(rows []row, indexes []int, detail string) []row {
	all := rows[indexes[0]]
	all.kinds, all.names, all.detail = nil, nil, detail
	var kept []row
	for i, r := range rows {
		if _, isMerged := slices.BinarySearch(indexes, i); isMerged {
			all.kinds = append(all.kinds, r.kinds...)
			all.names = append(all.names, r.names...)
		} else {
			kept = append(kept, r)
		}
	}
	all.subject = countKinds(all.kinds)
	// A count alone does not tell an operator whether the ingress goes down.
	if all.section <= ofRestarts {
		all.under = listNames(all.names)
	}
	end, _ := slices.BinarySearchFunc(kept, all.section+1, func(r row, s section) int { return cmp.Compare(r.section, s) })
	return slices.Insert(kept, end, all)
}

// listNames returns the names in a few lines, and counts those that do not fit.
func listNames(names []string) []string {
	const width, mostLines = 100, 3
	lines := []string{names[0]}
	for i, name := range names[1:] {
		last := len(lines) - 1
		switch {
		case len(lines[last])+len(name) <= width:
			lines[last] += ", " + name
		case len(lines) < mostLines:
			lines[last] += ","
			lines = append(lines, name)
		default:
			lines[last] += fmt.Sprintf(" and %d more", len(names)-1-i)
			return lines
		}
	}
	return lines
}

// countKinds returns a text such as "36 CustomResourceDefinitions, 4 NetworkPolicies".
func countKinds(kinds []string) string {
	const mostKinds = 4
	counts := map[string]int{}
	for _, kind := range kinds {
		counts[kind]++
	}
	order := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })

	var parts []string
	left := len(kinds)
	for i, kind := range order {
		if i == mostKinds-1 && len(order) > mostKinds {
			return fmt.Sprintf("%s and %d other objects", strings.Join(parts, ", "), left)
		}
		parts = append(parts, plural(counts[kind], kind))
		left -= counts[kind]
	}
	return strings.Join(parts, ", ")
}
