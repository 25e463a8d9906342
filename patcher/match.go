package patcher

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A step is a rule's turn at one target.
type step struct {
	*rule
	creation *creation // for a create rule
	// stray is a call of the target's module that the rule is not for.
	stray *strayCall

	effect Effect
	reason string // why it was skipped
}

// A strayCall shares its module's files with a call that a rule is for.
type strayCall struct{ included, leftOut string }

// reaches reports whether the rule is for the module at call.
func (r *rule) reaches(call string, sources callSources) bool {
	// In a module rule, source_match is about the block's own source.
	bySource := r.sources != nil && r.kind != "module"
	if bySource && !r.sources.matchSource(sources.spellings(call)) {
		return false
	}
	if r.modules == nil {
		return bySource || call == ""
	}
	return r.modules.admit(func(pattern string) bool { return matchCall(pattern, call) })
}

// reach reports whether the rule is for any call of m, and names one that it is not for.
func (r *rule) reach(m Module, sources callSources) (bool, *strayCall) {
	included := slices.IndexFunc(m.Calls, func(call string) bool { return r.reaches(call, sources) })
	leftOut := slices.IndexFunc(m.Calls, func(call string) bool { return !r.reaches(call, sources) })
	if included < 0 || leftOut < 0 {
		return included >= 0, nil
	}
	return true, &strayCall{m.Calls[included], m.Calls[leftOut]}
}

func (r *rule) matchesType(id identity) bool { return r.kind == id.kind && r.types.match(id.typ) }

// excludingArgument names the argument by which the rule passes over a block of its
// type in a module that it reaches, or is "" if none does.
func (r *rule) excludingArgument(t *target, sources callSources) string {
	switch {
	case !r.names.match(t.name):
		return "name_match"
	case r.kind == "module" && !r.sources.matchSource([]string{sources[joinCall(t.module.Calls[0], t.name)]}):
		return "source_match"
	default:
		return ""
	}
}

// schedule gives each target that the rule matches a step, and reports a rule that
// may not do what its author thinks.
func (r *rule) schedule(c *configuration) hcl.Diagnostics {
	if r.kind == "create" {
		return r.scheduleCreations(c)
	}
	matched := false
	var inChild *target // one that the rule would match with a module_match
	for _, m := range c.modules {
		reached, stray := r.reach(m.Module, c.sources)
		for _, t := range m.targets {
			switch {
			case !r.matchesType(t.identity):
			case reached && r.excludingArgument(t, c.sources) == "":
				t.steps = append(t.steps, step{rule: r, stray: stray})
				matched = true
			case !reached && inChild == nil:
				inChild = t
			}
		}
	}

	var diags hcl.Diagnostics
	if !matched {
		diags = r.matchedNothing("No block has this type and name in these modules." + r.suggestType(c))
	}
	if inChild != nil && r.modules == nil && r.sources == nil && hasType(r.kind) {
		diags = diags.Append(warningAt(r.declared, "Rule skips child modules", fmt.Sprintf(
			`This rule is for the root module, so it leaves out %s. Set module_match to ["**"] for every module, or to [""] for the root alone.`, inChild)))
	}
	return diags
}

func (r *rule) scheduleCreations(c *configuration) hcl.Diagnostics {
	matched := false
	for _, m := range c.modules {
		reached, stray := r.reach(m.Module, c.sources)
		matched = matched || reached
		if !reached || r.ruledOutBy != nil {
			continue
		}
		for _, block := range r.creations {
			t := m.targetFor(block.identity)
			t.steps = append(t.steps, step{rule: r, creation: block, stray: stray})
		}
	}
	if !matched {
		return r.matchedNothing("No module has this call path and source.")
	}
	return nil
}

func (r *rule) matchedNothing(detail string) hcl.Diagnostics {
	const summary = "Rule matches nothing"
	switch {
	case r.isOptional():
		return nil
	case r.isRequired():
		return hcl.Diagnostics{errorAt(r.declared, summary, detail+" The rule is required.")}
	default:
		return hcl.Diagnostics{warningAt(r.declared, summary, detail+" If it need not match, set required = false.")}
	}
}

// suggestType names a type of the configuration that the rule's label may be a slip for.
func (r *rule) suggestType(c *configuration) string {
	types := map[string]bool{}
	for _, t := range c.targets() {
		if t.kind == r.kind {
			types[t.typ] = true
		}
	}
	if len(r.types) == 0 || types[r.types[0]] {
		return ""
	}
	return tree.Suggestion(r.types[0], slices.Sorted(maps.Keys(types)))
}
