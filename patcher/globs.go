package patcher

import (
	"path"
	"slices"
	"strings"
)

// globs is a list of patterns, in which those that start with "!" exclude.
type globs []string

// admit reports whether the list accepts something, given which patterns fit it. No exclusion
// may fit. One of the other patterns must fit, unless the list has only exclusions. The order
// does not matter.
func (g globs) admit(fits func(pattern string) bool) bool {
	included, onlyExcludes := false, true
	for _, glob := range g {
		pattern, excludes := strings.CutPrefix(glob, "!")
		if excludes && fits(pattern) {
			return false
		}
		if !excludes {
			onlyExcludes = false
			included = included || fits(pattern)
		}
	}
	return included || onlyExcludes
}

func (g globs) match(name string) bool {
	return g.admit(func(pattern string) bool { return matchName(pattern, name) })
}

// matchSource matches a module's source, which may have several spellings.
func (g globs) matchSource(spellings []string) bool {
	return g.admit(func(pattern string) bool {
		pattern = withoutSlashes(withoutPublicRegistry(pattern))
		return slices.ContainsFunc(spellings, func(source string) bool { return matchName(pattern, withoutSlashes(source)) })
	})
}

// withoutSlashes hides slashes from path.Match, whose "*" would stop at them.
func withoutSlashes(s string) string { return strings.ReplaceAll(s, "/", "\x00") }

func isGlob(pattern string) bool {
	_, err := path.Match(pattern, "")
	return err == nil
}

func matchName(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // Parse has checked the pattern
	return ok
}

// matchCall matches a call path level by level. "**" stands for any number of
// levels, also none, and "" is the root module.
func matchCall(pattern, call string) bool {
	names := levels(call)
	// matched[i] says whether the pattern so far matches the first i names.
	matched := make([]bool, len(names)+1)
	matched[0] = true
	for _, glob := range levels(pattern) {
		if glob == "**" {
			for i := range names {
				matched[i+1] = matched[i+1] || matched[i]
			}
			continue
		}
		for i := len(names); i > 0; i-- {
			matched[i] = matched[i-1] && matchName(glob, names[i-1])
		}
		matched[0] = false
	}
	return matched[len(names)]
}
