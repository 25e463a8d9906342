package patcher

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"golang.org/x/sync/semaphore"
)

// Apply runs the rules on a configuration, and leaves its arguments as they were.
// If there are errors the Result is empty.
//
// Blocks that no rule matches are not parsed, so a syntax error inside one is
// left for the engine to report.
func (r *Rules) Apply(modules []Module) (Result, hcl.Diagnostics) {
	if len(r.rules)+len(r.unknownSyntax) == 0 {
		return Result{}, nil
	}
	docs, targets, diags := survey(modules)
	for _, at := range r.unknownSyntax {
		d := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: "Unknown path syntax", Detail: `path_syntax is "json_pointer" or "selector".`, Subject: &at}
		if diags = diags.Append(d); len(docs) == 0 {
			d.Severity = hcl.DiagWarning
		}
	}
	if len(diags) > 0 {
		return Result{}, diags
	}
	for _, rule := range r.rules {
		diags = diags.Extend(rule.schedule(modules, targets))
	}
	work := slices.DeleteFunc(slices.Concat(targets...), func(t *target) bool { return len(t.rules) == 0 })
	if slices.ContainsFunc(work, func(t *target) bool { return t.kind == "module" || t.kind == "locals" || t.kind == "variable" }) {
		freeze(modules, targets)
	}
	var growth atomic.Int64
	withinMemory(work, func(t *target) {
		if growth.Load() <= maxTotalGrowth {
			t.patch(&growth)
		}
	})
	if !slices.ContainsFunc(work, func(t *target) bool { return t.diags.HasErrors() }) {
		withinMemory(work, (*target).verify)
	}
	if diags = diags.Extend(gather(work)); diags.HasErrors() {
		return Result{}, diags
	}
	return assemble(docs, work), diags
}

// survey outlines every file, and lists the targets of each module.
func survey(modules []Module) ([]*document, [][]*target, hcl.Diagnostics) {
	var all []*document
	var diags hcl.Diagnostics
	targets := make([][]*target, len(modules))
	for i, m := range modules {
		docs, problems := make([]*document, len(m.Files)), make([]hcl.Diagnostics, len(m.Files))
		inParallel(len(m.Files), func(j int) { docs[j], problems[j] = outline(m.Files[j]) })
		if diags = diags.Extend(slices.Concat(problems...)); !diags.HasErrors() && len(m.Calls) > 0 {
			all, targets[i] = append(all, docs...), targetsIn(docs, m.Calls[0])
		}
	}
	return all, targets, diags
}

// withinMemory works on targets in parallel, but on no more text at a time than
// may hold the most tokens of one block, which bounds the parser's memory.
func withinMemory(targets []*target, work func(*target)) {
	budget := semaphore.NewWeighted(maxParsedTokens)
	inParallel(len(targets), func(i int) {
		size := max(targets[i].growth, 0)
		for _, b := range targets[i].blocks {
			size += b.end - b.start
		}
		weight := int64(min(size, maxParsedTokens))
		_ = budget.Acquire(context.Background(), weight) // which only a cancelled context fails
		defer budget.Release(weight)
		work(targets[i])
	})
}

func inParallel(n int, work func(i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	wg.Wait()
}

// gather lists the targets' diagnostics. Where one operation fails in the same way
// on many blocks, the first few stand for the rest.
func gather(targets []*target) hcl.Diagnostics {
	const shown = 5
	type cause struct {
		at      hcl.Range
		summary string
	}
	var diags hcl.Diagnostics
	counts, last := map[cause]int{}, map[cause]*hcl.Diagnostic{}
	for _, t := range targets {
		for _, d := range t.diags {
			c := cause{summary: d.Summary}
			if d.Subject != nil {
				c.at = *d.Subject
			}
			if counts[c]++; counts[c] <= shown {
				diags, last[c] = append(diags, d), d
			}
		}
	}
	for c, n := range counts {
		if n > shown {
			last[c].Detail += fmt.Sprintf(" The same goes for %d more.", n-shown)
		}
	}
	return diags
}

func assemble(docs []*document, targets []*target) Result {
	var result Result
	blocks := map[*document][]changedBlock{}
	for _, t := range targets {
		result.Blocks += min(len(t.changed), 1)
		for _, c := range t.changed {
			blocks[c.doc] = append(blocks[c.doc], c)
		}
	}
	docs = slices.DeleteFunc(docs, func(d *document) bool { return len(blocks[d]) == 0 })
	result.Files = make([]Patched, len(docs))
	inParallel(len(docs), func(i int) {
		list := blocks[docs[i]]
		slices.SortFunc(list, func(a, b changedBlock) int { return a.start - b.start })
		result.Files[i] = docs[i].patched(list)
	})
	return result
}
