package patcher

import (
	"fmt"
	"slices"
)

// Split prepares modules for rules that are for only some calls of a directory. It replaces
// such a module by several parts with the same Dir and Files. Each call goes to one part, and
// each rule is then for all calls of a part or for none. The caller must give the engine each
// part's files in a directory of their own.
//
// Without Split, [Rules.Apply] refuses such a rule.
func (r *Rules) Split(modules []Module) []Module {
	// partial holds, for each module, the rules that are for only some of its calls.
	partial := make([][]partialRule, len(modules))
	calls := r.indexCalls(modules)
	for _, rule := range r.rules {
		for _, reach := range calls.reachOf(rule) {
			if rule.ruledOutBy == nil && len(reach.calls) < len(modules[reach.module].Calls) {
				partial[reach.module] = append(partial[reach.module], partialRule{rule, reach.calls})
			}
		}
	}

	var split []Module
	for i, m := range modules {
		split = append(split, splitModule(m, r.matchingIn(m, partial[i]))...)
	}
	return split
}

// A partialRule is a rule that is for only some calls of a module.
type partialRule struct {
	*rule
	calls []int // indexes into the module's Calls
}

// splitModule puts the calls that the same rules are for into one part.
func splitModule(m Module, rules []partialRule) []Module {
	if len(rules) == 0 {
		return []Module{m}
	}
	rulesOfCall := make([][]int, len(m.Calls))
	for i, rule := range rules {
		for _, call := range rule.calls {
			rulesOfCall[call] = append(rulesOfCall[call], i)
		}
	}

	var parts []Module
	partFor := map[string]int{}
	for i, call := range m.Calls {
		key := fmt.Sprint(rulesOfCall[i])
		if _, known := partFor[key]; !known {
			partFor[key] = len(parts)
			parts = append(parts, Module{Dir: m.Dir, Files: m.Files})
		}
		part := &parts[partFor[key]]
		part.Calls = append(part.Calls, call)
	}
	return parts
}

// matchingIn keeps the rules that create a block in m, or that may match one there.
func (r *Rules) matchingIn(m Module, rules []partialRule) []partialRule {
	if len(rules) == 0 {
		return nil
	}
	outlined, _ := outline(m) // Apply reports the same errors.
	if outlined == nil {
		return nil
	}
	for _, rule := range r.rules {
		for _, block := range rule.creations {
			outlined.targetFor(block.identity)
		}
	}
	return slices.DeleteFunc(rules, func(rule partialRule) bool {
		matches := func(t *target) bool { return rule.matchesType(t.blockType) && rule.names.match(t.name) }
		return rule.kind != "create" && !slices.ContainsFunc(outlined.shortlist(rule.names), matches)
	})
}
