package patcher

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// Apply runs the rules on a configuration, and leaves its arguments as they were.
// If there are errors the Result is empty.
//
// Blocks that no rule matches are not parsed, so a syntax error inside one is
// left for the engine to report.
func (r *Rules) Apply(modules []Module) (Result, hcl.Diagnostics) {
	c, diags := r.run(modules)
	if diags.HasErrors() {
		return Result{}, diags
	}
	return c.assemble(), diags
}

// A configuration is the modules that one call of [Rules.Apply] works on.
type configuration struct {
	modules []*module
	byCall  map[string]*module
	calls   *callIndex
	types   map[blockType]bool // of all blocks, among them those that rules have created so far
}

func (c *configuration) targets() []*target {
	var all []*target
	for _, m := range c.modules {
		all = append(all, m.targets...)
	}
	return all
}

// run applies the rules. Each target of the returned configuration holds its own result.
func (r *Rules) run(modules []Module) (*configuration, hcl.Diagnostics) {
	if len(r.rules)+len(r.unknownSyntax) == 0 {
		return &configuration{}, nil
	}
	c, diags := r.survey(modules)
	if len(diags) > 0 {
		return &configuration{}, diags
	}
	for _, rule := range r.rules {
		diags = diags.Extend(rule.schedule(c))
	}

	work := slices.DeleteFunc(c.targets(), func(t *target) bool { return len(t.steps) == 0 })
	if slices.ContainsFunc(work, (*target).mayFeedInit) {
		c.freeze()
	}
	var growth atomic.Int64
	withinMemory(work, func(t *target) {
		t.growth.Total = &growth
		if growth.Load() <= tree.MaxTotalGrowth {
			t.patch(r.inputs)
		}
	})
	if !anyFailed(work) {
		withinMemory(work, (*target).verify)
	}
	if !anyFailed(work) {
		c.checkDeletions()
		diags = diags.Extend(r.warnOfIdleRules(work))
	}
	return c, diags.Extend(gather(work))
}

func anyFailed(targets []*target) bool {
	return slices.ContainsFunc(targets, func(t *target) bool { return t.diags.HasErrors() })
}

// survey finds the blocks of every file. If it returns a diagnostic, nothing can be patched.
func (r *Rules) survey(modules []Module) (*configuration, hcl.Diagnostics) {
	c := &configuration{byCall: map[string]*module{}, types: map[blockType]bool{}}
	var diags hcl.Diagnostics
	var called []Module
	hasFiles := false
	for _, source := range modules {
		m, problems := outline(source)
		diags = diags.Extend(problems)
		if m == nil || len(m.Calls) == 0 {
			continue
		}
		c.modules = append(c.modules, m)
		called = append(called, source)
		for _, t := range m.targets {
			c.types[t.blockType] = true
		}
		hasFiles = hasFiles || len(m.Files) > 0
		for _, call := range m.Calls {
			c.byCall[call] = m
		}
	}
	c.calls = r.indexCalls(called)

	report := warningAt
	if hasFiles {
		report = errorAt
	}
	for _, at := range r.unknownSyntax {
		diags = diags.Append(report(at, "Unknown path syntax", `path_syntax is "json_pointer" or "selector".`))
	}
	return c, diags
}

// outline finds the blocks of a module. It returns nil if a file has errors.
func outline(m Module) (*module, hcl.Diagnostics) {
	docs := make([]*text.Document, len(m.Files))
	problems := make([]hcl.Diagnostics, len(m.Files))
	inParallel(len(m.Files), func(i int) { docs[i], problems[i] = text.Outline(text.File(m.Files[i])) })
	if diags := slices.Concat(problems...); diags.HasErrors() {
		return nil, diags
	}
	return newModule(m, docs), nil
}

// warnOfIdleRules reports each required rule whose operations ran, and changed no block.
func (r *Rules) warnOfIdleRules(targets []*target) hcl.Diagnostics {
	ran, changed := map[*rule]bool{}, map[*rule]bool{}
	for _, t := range targets {
		for _, s := range t.steps {
			if s.isRequired() && s.effect != Skipped {
				ran[s.rule] = true
				changed[s.rule] = changed[s.rule] || s.effect != Unchanged
			}
		}
	}
	var diags hcl.Diagnostics
	for _, rule := range r.rules {
		if ran[rule] && !changed[rule] {
			diags = diags.Append(warningAt(rule.declared, "Rule changes nothing",
				"The rule is required and matches, but its operations leave every block as it was. Check their paths. If that is as it should be, remove required."))
		}
	}
	return diags
}

// A cause is one way in which one part of a rule fails.
type cause struct {
	at         hcl.Range
	summary    string
	isNoSchema bool
}

// shown returns on how many blocks the failure is reported.
func (c cause) shown() int {
	if c.isNoSchema {
		return 1 // The reason is the same for every block.
	}
	return 5
}

// gather lists the targets' diagnostics. If one operation fails in the same way on many
// blocks, it lists the first few and counts the rest.
func gather(targets []*target) hcl.Diagnostics {
	var diags hcl.Diagnostics
	counts := map[cause]int{}
	lastShown := map[cause]*hcl.Diagnostic{}
	for _, t := range targets {
		for _, d := range t.diags {
			c := cause{summary: d.Summary, isNoSchema: d.Extra == tree.NoSchema}
			if d.Subject != nil {
				c.at = *d.Subject
			}
			counts[c]++
			if counts[c] <= c.shown() {
				diags = append(diags, d)
				lastShown[c] = d
			}
		}
	}
	for c, n := range counts {
		if n > c.shown() {
			lastShown[c].Detail += fmt.Sprintf(" The same goes for %d more.", n-c.shown())
		}
	}
	return diags
}
