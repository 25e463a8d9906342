package patcher

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// A catalog finds the few items that a glob can match without trying it on all of
// them. That keeps a thousand rules, each for one of a thousand modules, linear.
//
// An item is an index into some list, and can have several keys. Call sort after the last add.
type catalog []catalogEntry

type catalogEntry struct {
	key  string
	item int
}

func (c *catalog) add(item int, keys ...string) {
	for _, key := range keys {
		*c = append(*c, catalogEntry{key, item})
	}
}

func (c catalog) sort() {
	slices.SortFunc(c, func(a, b catalogEntry) int { return cmp.Compare(a.key, b.key) })
}

// candidates returns the entries whose key starts as glob does, up to its first
// wildcard. For a glob without one, those are the entries with that very key.
func (c catalog) candidates(glob string) catalog {
	start := glob
	fits := func(key string) bool { return key == glob }
	if wildcard := strings.IndexAny(glob, `*?[\`); wildcard >= 0 {
		start = glob[:wildcard]
		fits = func(key string) bool { return strings.HasPrefix(key, start) }
	}
	from := c[sort.Search(len(c), func(i int) bool { return c[i].key >= start }):]
	return from[:sort.Search(len(from), func(i int) bool { return !fits(from[i].key) })]
}

// shortlist returns, in order, the items that the globs may admit among n items.
// candidates gives the entries that one glob can match.
func (g globs) shortlist(n int, candidates func(glob string) catalog) []int {
	var items []int
	onlyExcludes := true
	for _, glob := range g {
		if strings.HasPrefix(glob, "!") {
			continue
		}
		onlyExcludes = false
		for _, entry := range candidates(glob) {
			items = append(items, entry.item)
		}
	}
	if onlyExcludes {
		for item := range n {
			items = append(items, item)
		}
	}
	slices.Sort(items)
	return slices.Compact(items)
}
