package patcher

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// An Effect is what a rule did to a block.
type Effect string

// The effects of a rule.
const (
	Changed   Effect = "changed"
	Created   Effect = "created"
	Deleted   Effect = "deleted"
	Unchanged Effect = "unchanged" // the rule ran, and left the block as it was
	Skipped   Effect = "skipped"
)

// An Explanation tells what one rule did.
type Explanation struct {
	Rule   hcl.Range
	Header string // such as `resource "aws_*"`
	// Outcomes has an entry for each block of the rule's type in each module call.
	Outcomes []Outcome
}

// An Outcome is what a rule did to one block.
type Outcome struct {
	Address string // such as "module.app.aws_s3_bucket.logs"
	File    string // a rule file, for a block that a rule creates
	Line    int
	Effect  Effect
	Reason  string // why the rule, or one of its operations, was skipped
}

// Explain runs the rules as [Rules.Apply] does, and tells what each of them did.
// If there are errors it returns only those.
func (r *Rules) Explain(modules []Module) ([]Explanation, hcl.Diagnostics) {
	c, diags := r.run(modules)
	if diags.HasErrors() {
		return nil, diags
	}
	explanations := make([]Explanation, len(r.rules))
	for i, rule := range r.rules {
		explanations[i] = Explanation{Rule: rule.declared, Header: rule.header}
		for _, m := range c.modules {
			for _, call := range m.Calls {
				explanations[i].Outcomes = append(explanations[i].Outcomes, rule.outcomesIn(m, call, c.sources)...)
			}
		}
	}
	return explanations, diags
}

func (r *rule) outcomesIn(m *module, call string, sources callSources) []Outcome {
	reached := r.reaches(call, sources)
	var outcomes []Outcome
	if reached && r.ruledOutBy != nil {
		for _, block := range r.creations {
			unborn := &target{identity: block.identity, steps: []step{{creation: block}}}
			outcomes = append(outcomes, unborn.outcome(call, Skipped, r.ruledOutBy.isFalse()))
		}
	}

	for _, t := range m.targets {
		i := slices.IndexFunc(t.steps, func(s step) bool { return s.rule == r })
		switch {
		case reached && i >= 0:
			outcomes = append(outcomes, t.outcome(call, t.steps[i].effect, t.steps[i].reason))
		case !r.matchesType(t.identity):
		case !reached:
			outcomes = append(outcomes, t.outcome(call, Skipped, r.whyNotReached(call, sources)))
		case r.excludingArgument(t, sources) != "":
			outcomes = append(outcomes, t.outcome(call, Skipped, r.excludingArgument(t, sources)+" leaves it out"))
		default:
			outcomes = append(outcomes, t.outcome(call, Skipped, "a later rule creates it"))
		}
	}
	return outcomes
}

func (r *rule) whyNotReached(call string, sources callSources) string {
	switch {
	case r.kind != "module" && !r.sources.matchSource(sources.spellings(call)):
		return "source_match leaves out its module"
	case r.modules == nil:
		return "without module_match, the rule is for the root module"
	default:
		return "module_match leaves out its module"
	}
}

func (t *target) outcome(call string, effect Effect, reason string) Outcome {
	file, line := t.location()
	return Outcome{Address: t.address(call), File: file, Line: line, Effect: effect, Reason: reason}
}
