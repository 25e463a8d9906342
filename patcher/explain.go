package patcher

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/unreleased"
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
	e := newExplainer(c, unreleased.Of(&r.inputs).MaxLeftOut)
	explanations := make([]Explanation, len(r.rules))
	for i, rule := range r.rules {
		explanations[i] = Explanation{Rule: rule.declared, Header: rule.header, Outcomes: e.outcomes(rule)}
	}
	return explanations, diags
}

// An explainer sorts the targets of a patched configuration by rule and by type, so
// that explaining one rule does not take a look at every block.
type explainer struct {
	*configuration
	maxLeftOut int // 0 for no limit

	moduleIndex map[*module]int
	steps       map[*rule]map[*target]step
	ofType      map[blockType][]*target
	blocks      map[blockType]int // counted once for each call of their module
}

// A row is an outcome, with its place in the explanation.
type row struct {
	module, call, target int
	Outcome
}

func newExplainer(c *configuration, maxLeftOut int) *explainer {
	e := &explainer{
		configuration: c, maxLeftOut: maxLeftOut,
		moduleIndex: map[*module]int{}, steps: map[*rule]map[*target]step{}, ofType: map[blockType][]*target{}, blocks: map[blockType]int{},
	}
	for i, m := range c.modules {
		e.moduleIndex[m] = i
	}
	for _, t := range c.targets() {
		e.ofType[t.blockType] = append(e.ofType[t.blockType], t)
		e.blocks[t.blockType] += len(t.module.Calls)
		for _, s := range t.steps {
			if e.steps[s.rule] == nil {
				e.steps[s.rule] = map[*target]step{}
			}
			e.steps[s.rule][t] = s
		}
	}
	return e
}

func (e *explainer) outcomes(r *rule) []Outcome {
	rows := e.chosen(r)
	leftOut := -len(rows)
	for typ, count := range e.blocks {
		if r.matchesType(typ) {
			leftOut += count
		}
	}
	isFolded := e.maxLeftOut > 0 && leftOut > e.maxLeftOut
	if !isFolded {
		rows = append(rows, e.leftOut(r)...)
	}

	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Or(a.module-b.module, a.call-b.call, a.target-b.target) })
	var outcomes []Outcome
	for _, row := range rows {
		outcomes = append(outcomes, row.Outcome)
	}
	if isFolded {
		outcomes = append(outcomes, Outcome{Effect: Skipped, Reason: fmt.Sprintf("%d blocks that the rule is not for", leftOut)})
	}
	return outcomes
}

// chosen returns a row for each block that the rule is for.
func (e *explainer) chosen(r *rule) []row {
	var rows []row
	reached := map[*module][]int{}
	for _, reach := range e.calls.reachOf(r) {
		m := e.modules[reach.module]
		reached[m] = reach.calls
		if r.ruledOutBy == nil {
			continue
		}
		// A create rule that is ruled out has made no target.
		for _, block := range r.creations {
			uncreated := &target{identity: block.identity, module: m, steps: []step{{creation: block}}}
			for _, call := range reach.calls {
				rows = append(rows, e.row(uncreated, call, Skipped, r.ruledOutBy.isFalse()))
			}
		}
	}
	for t, s := range e.steps[r] {
		for _, call := range reached[t.module] {
			rows = append(rows, e.row(t, call, s.effect, s.reason))
		}
	}
	return rows
}

// leftOut returns a row for each other block of the rule's type.
func (e *explainer) leftOut(r *rule) []row {
	var rows []row
	for typ, targets := range e.ofType {
		if !r.matchesType(typ) {
			continue
		}
		for _, t := range targets {
			for i, call := range t.module.Calls {
				if reason := e.whyLeftOut(r, t, call); reason != "" {
					rows = append(rows, e.row(t, i, Skipped, reason))
				}
			}
		}
	}
	return rows
}

// whyLeftOut returns "" if the rule is for the target in that call.
func (e *explainer) whyLeftOut(r *rule, t *target, call string) string {
	sources := e.calls.sources
	if !r.reaches(call, sources) {
		return r.whyNotReached(call, sources)
	}
	if _, isChosen := e.steps[r][t]; isChosen {
		return ""
	}
	if argument := r.excludingArgument(t, sources); argument != "" {
		return argument + " leaves it out"
	}
	return "a later rule creates it"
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

func (e *explainer) row(t *target, call int, effect Effect, reason string) row {
	file, line := t.location()
	outcome := Outcome{Address: t.address(t.module.Calls[call]), File: file, Line: line, Effect: effect, Reason: reason}
	return row{e.moduleIndex[t.module], call, t.index, outcome}
}
