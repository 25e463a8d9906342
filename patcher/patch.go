package patcher

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
)

// patch runs the target's rules, and leaves its edits or its diagnostics in it.
// It stops at the first error, since later operations may build on that one.
func (t *target) patch(growth *atomic.Int64) {
	merged, diags := t.parse()
	if t.diags = diags; merged == nil {
		return
	}
	root := &place{element: element{body: merged}}
	for _, r := range t.rules {
		ok, open, err := holds(r.conditions, t, root)
		if err != nil && !t.report(err, open.subject, r.continueOnError, "The rule") {
			return
		}
		if !ok {
			continue
		}
		if r.outside != nil {
			t.report(fail("Rules differ between calls",
				"the module is called as %q, which module_match includes, and as %q, which it leaves out. "+
					"Both calls load the same files, so match both, or give one its own copy of the module.", *r.inside, *r.outside),
				r.declared, false, "")
			return
		}
		for _, op := range r.operations {
			e := &editor{op: op, target: t, root: root, growth: growth}
			if err := e.attempt(r.continueOnError); err != nil && !t.report(err, op.subject, r.continueOnError, "The operation") {
				return
			}
		}
	}
	for i, b := range t.blocks {
		if merged.layers[i].source() != b.text() {
			t.changed = append(t.changed, changedBlock{b, editsOf(merged.layers[i], b)})
		}
	}
}

// attempt runs the operation. With undo, one that fails leaves no trace.
func (e *editor) attempt(undo bool) error {
	merged, t := e.root.body, e.target
	var saved []*node
	for _, layer := range merged.layers {
		if undo {
			saved = append(saved, layer.clone())
		}
	}
	growth, before := t.growth, t.frozenText(merged)
	err := merged.keepingIgnoredChanges(e, e.apply)
	if err == nil {
		err = t.checkFrozen(merged, before)
	}
	if err != nil && undo {
		merged.layers, t.growth = saved, growth
	}
	return err
}

// report records a failure, and returns whether to go on. skipped names what is
// then left out.
func (t *target) report(err error, at hcl.Range, skip bool, skipped string) bool {
	diag := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: "Cannot patch", Detail: fmt.Sprintf("In %s, %s", t, t.withoutEnvironment(err.Error())), Subject: &at}
	if f, ok := errors.AsType[*failure](err); ok {
		diag.Summary = f.summary
	}
	if skip = skip && diag.Summary != tooLarge; skip {
		diag.Severity = hcl.DiagWarning
		diag.Detail += " " + skipped + " is skipped for this block."
	}
	t.diags = t.diags.Append(diag)
	return skip
}

// withoutEnvironment keeps tap.env out of a message. Failures quote no values, but
// they do name keys, and a rule can make a key of a variable.
func (t *target) withoutEnvironment(message string) string {
	for _, r := range t.rules {
		for _, op := range r.operations {
			if op.value == nil {
				continue
			}
			for _, h := range op.value.holes {
				if h.env != "" && h.inKey {
					quoted := strconv.Quote(h.env)
					message = strings.NewReplacer(h.env, "…", escape.Replace(h.env), "…", quoted[1:len(quoted)-1], "…").Replace(message)
				}
			}
		}
	}
	return message
}

// verify parses each changed block once more, since text that the engine cannot
// read must never leave this package.
func (t *target) verify() {
	for _, c := range t.changed {
		result := c.node(c.result())
		err := checkNesting(result.text, result.json)
		if err == nil {
			if diags := result.parse(); diags.HasErrors() {
				// Only the summary, since a detail may quote text from the environment.
				err = fail("Invalid result", "the rules give text that does not parse: %s.", diags[0].Summary)
			}
		}
		if err != nil {
			t.report(err, c.edits[len(c.edits)-1].by[0].declared, false, "")
		}
	}
}
