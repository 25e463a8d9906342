package patcher

import (
	"fmt"
	"slices"
)

// Split prepares modules for rules that are for only some calls of a directory. It
// replaces such a module by several with the same Dir and Files, among which its
// calls are shared out, so that each rule is for all calls of a part or for none.
// The caller must then give the engine each part's files in a directory of their own.
//
// Without Split, [Rules.Apply] refuses such a rule.
func (r *Rules) Split(modules []Module) []Module {
	sources := r.sourcesIn(modules)
	var split []Module
	for _, m := range modules {
		dividers := r.dividing(m, sources)
		if len(dividers) == 0 {
			split = append(split, m)
			continue
		}
		parts := map[string]int{} // indexes into split, by which rules reach the part
		for _, call := range m.Calls {
			reachedBy := make([]bool, len(dividers))
			for i, rule := range dividers {
				reachedBy[i] = rule.reaches(call, sources)
			}
			key := fmt.Sprint(reachedBy)
			if _, known := parts[key]; !known {
				parts[key] = len(split)
				split = append(split, Module{Dir: m.Dir, Files: m.Files})
			}
			part := &split[parts[key]]
			part.Calls = append(part.Calls, call)
		}
	}
	return split
}

// dividing returns the rules that may change m for some of its calls, and not for others.
func (r *Rules) dividing(m Module, sources callSources) []*rule {
	var dividers []*rule
	for _, rule := range r.rules {
		if _, stray := rule.reach(m, sources); stray != nil && rule.ruledOutBy == nil {
			dividers = append(dividers, rule)
		}
	}
	if len(dividers) == 0 {
		return nil
	}

	outlined, _ := outline(m) // Apply reports the same errors
	if outlined == nil {
		return nil
	}
	for _, rule := range r.rules {
		for _, block := range rule.creations {
			outlined.targetFor(block.identity)
		}
	}
	return slices.DeleteFunc(dividers, func(rule *rule) bool {
		matches := func(t *target) bool { return rule.matchesType(t.identity) && rule.names.match(t.name) }
		return rule.kind != "create" && !slices.ContainsFunc(outlined.targets, matches)
	})
}
