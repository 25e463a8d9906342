package patcher

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A step is one rule's work on one target.
type step struct {
	*rule
	creation *creation // for a create rule
	// stray is a call of the target's module that the rule is not for.
	stray *strayCall

	effect Effect
	reason string // why it was skipped
}

func (r *rule) matchesType(t blockType) bool { return r.kind == t.kind && r.types.match(t.typ) }

// excludingArgument returns "name_match" or "source_match" if that argument leaves the target
// out, and otherwise "". The caller has checked the type and the module.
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

// schedule adds a step to each target that the rule matches. It reports a rule that matches
// nothing, or that overlooks child modules.
func (r *rule) schedule(c *configuration) hcl.Diagnostics {
	if r.kind == "create" {
		return r.scheduleCreations(c)
	}
	matched := false
	for _, reach := range c.calls.reachOf(r) {
		m := c.modules[reach.module]
		stray := reach.stray(m.Module)
		for _, t := range m.shortlist(r.names) {
			if r.matchesType(t.blockType) && r.excludingArgument(t, c.calls.sources) == "" {
				t.steps = append(t.steps, step{rule: r, stray: stray})
				matched = true
			}
		}
	}

	var diags hcl.Diagnostics
	if !matched && !r.isOptional() {
		diags = r.matchedNothing("No block has this type and name in these modules." + r.suggestType(c))
	}
	if t := r.overlookedChild(c); t != nil {
		diags = diags.Append(warningAt(r.declared, "Rule skips child modules", fmt.Sprintf(
			`This rule is for the root module, so it leaves out %s. Set module_match to ["**"] for every module, or to [""] for the root alone.`, t)))
	}
	return diags
}

// overlookedChild returns a block of the rule's type in a child module, if the rule
// does not say which modules it is for.
func (r *rule) overlookedChild(c *configuration) *target {
	if r.modules != nil || r.sources != nil || !hasType(r.kind) {
		return nil
	}
	for _, m := range c.modules {
		if slices.Contains(m.Calls, "") {
			continue
		}
		if i := slices.IndexFunc(m.targets, func(t *target) bool { return r.matchesType(t.blockType) }); i >= 0 {
			return m.targets[i]
		}
	}
	return nil
}

func (r *rule) scheduleCreations(c *configuration) hcl.Diagnostics {
	reaches := c.calls.reachOf(r)
	if len(reaches) == 0 && !r.isOptional() {
		return r.matchedNothing("No module has this call path and source.")
	}
	if r.ruledOutBy != nil {
		return nil
	}
	for _, reach := range reaches {
		m := c.modules[reach.module]
		for _, block := range r.creations {
			t := m.targetFor(block.identity)
			t.steps = append(t.steps, step{rule: r, creation: block, stray: reach.stray(m.Module)})
			c.types[t.blockType] = true
		}
	}
	return nil
}

func (r *rule) matchedNothing(detail string) hcl.Diagnostics {
	const summary = "Rule matches nothing"
	if r.isRequired() {
		return hcl.Diagnostics{errorAt(r.declared, summary, detail+" The rule is required.")}
	}
	return hcl.Diagnostics{warningAt(r.declared, summary, detail+" If it need not match, set required = false.")}
}

// suggestType names a type of the configuration that the rule's label may be a misspelling of.
func (r *rule) suggestType(c *configuration) string {
	if len(r.types) == 0 || c.types[blockType{r.kind, r.types[0]}] {
		return ""
	}
	var types []string
	for t := range c.types {
		if t.kind == r.kind {
			types = append(types, t.typ)
		}
	}
	slices.Sort(types)
	return tree.Suggestion(r.types[0], types)
}
