package patcher

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher/internal/op"
	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A draft is a target while rules work on it. Its body has a layer for each of the target's
// blocks in the files, and then one for each block that a rule created. A deletion removes all
// layers.
type draft struct {
	*target
	inputs Inputs
	body   *tree.Body
	block  op.Block
}

// An editedBlock is a block with the edits that rules made to it, in order.
type editedBlock struct {
	*text.Block
	edits []text.Edit
}

// patch runs the target's steps, and stores the result or the diagnostics in the target. It
// stops at the first error, since later operations may depend on the failed one.
func (t *target) patch(inputs Inputs) {
	body, diags := t.parse()
	if body == nil {
		t.diags = diags
		return
	}
	d := &draft{target: t, inputs: inputs, body: body}
	d.block = op.Block{Root: tree.Root(body), Type: t.typ, Name: t.name, Growth: &t.growth, IsObject: t.module.isObject}
	for i := range t.steps {
		d.take(&t.steps[i])
		if t.diags.HasErrors() {
			return
		}
	}

	inFiles := len(body.Layers) - len(t.created)
	for i, layer := range body.Layers {
		if i >= inFiles {
			t.created[i-inFiles].body = layer.Source()
		} else if b := t.blocks[i]; layer.Source() != b.Body() {
			t.edited = append(t.edited, editedBlock{b, layer.Edits(b)})
		}
	}
}

func (d *draft) exists() bool { return len(d.body.Layers) > 0 }

// take runs one rule, and notes its effect in s.
func (d *draft) take(s *step) {
	s.reason = d.reasonToSkip(s)
	switch {
	case s.reason != "":
		s.effect = Skipped
	case s.stray != nil:
		d.fail(s.declared, tree.Fail("Rules differ between calls",
			"the module is called as %q, which module_match includes, and as %q, which it leaves out. "+
				"Both calls load the same files, so match both, or give one its own copy of the module.", s.stray.included, s.stray.leftOut))
	case s.creation != nil:
		d.create(s)
	case s.deletion != nil:
		d.delete(s)
	default:
		d.operate(s)
	}
}

// reasonToSkip returns "" if the rule is to run.
func (d *draft) reasonToSkip(s *step) string {
	switch {
	case s.ruledOutBy != nil:
		return s.ruledOutBy.isFalse()
	case s.creation == nil && !d.exists():
		return "an earlier rule deletes it"
	}
	decisive, err := d.firstUnmet(s.conditions)
	switch {
	case err != nil:
		d.failOrSkip(s.rule, decisive.subject, err, "The rule")
		return fmt.Sprintf("the condition on line %d has no answer", decisive.declared.Start.Line)
	case decisive != nil:
		return decisive.isFalse()
	default:
		return ""
	}
}

func (d *draft) operate(s *step) {
	s.effect = Unchanged
	for _, o := range s.operations {
		outcome, err := d.attempt(o, s.continueOnError)
		if err != nil {
			d.failOrSkip(s.rule, o.subject, err, "The operation")
			if d.diags.HasErrors() {
				return
			}
			s.reason = fmt.Sprintf("the %s on line %d fails", o.Verb, o.Declared.Start.Line)
			continue
		}
		d.warn(s.rule, o, outcome.Warnings)
		if outcome.Changed {
			s.effect = Changed
			for i := range d.created {
				d.created[i].by = append(d.created[i].by, o.Declared)
			}
		}
	}
	if s.effect == Unchanged && s.reason != "" {
		s.effect = Skipped
	}
}

// attempt runs an operation. With undo, one that fails leaves no trace.
func (d *draft) attempt(o *operation, undo bool) (op.Outcome, error) {
	var saved []*tree.Node
	if undo {
		saved = d.body.Snapshot()
	}
	growth, frozen := d.growth, d.frozenText()

	outcome, err := o.Apply(d.block)
	if err == nil {
		err = d.checkFrozen(frozen)
	}
	if err != nil && undo {
		d.body.Layers = saved
		d.growth = growth
	}
	return outcome, err
}

func (t *target) warn(r *rule, o *operation, warnings []tree.Failure) {
	for _, w := range warnings {
		if w.Kind == tree.EmptyDynamic && r.acceptsEmptyDynamics() {
			continue
		}
		diag := t.diagnostic(o.subject, &w)
		diag.Severity = hcl.DiagWarning
		t.diags = t.diags.Append(diag)
	}
}

// acceptsEmptyDynamics reports whether the rule needs no warning about dynamic blocks that may
// be empty: it has required = false, or it sets a for_each itself.
func (r *rule) acceptsEmptyDynamics() bool {
	return r.isOptional() || slices.ContainsFunc(r.operations, func(o *operation) bool { return o.SetsForEach() })
}

func (t *target) fail(at hcl.Range, err error) { t.diags = t.diags.Append(t.diagnostic(at, err)) }

// failOrSkip records a failure, as a warning if the rule continues on errors.
// skipped names what is then left out.
func (t *target) failOrSkip(r *rule, at hcl.Range, err error, skipped string) {
	diag := t.diagnostic(at, err)
	// These two kinds would recur on other blocks. Skipping them could switch off the whole rule
	// with only a warning.
	isFatal := diag.Extra == tree.PastLimit || diag.Extra == tree.NoSchema
	if r.continueOnError && !isFatal {
		diag.Severity = hcl.DiagWarning
		diag.Detail += " " + skipped + " is skipped for this block."
	}
	t.diags = t.diags.Append(diag)
}

// diagnostic reports a failure in the target. Its Extra is the [tree.FailureKind].
func (t *target) diagnostic(at hcl.Range, err error) *hcl.Diagnostic {
	summary, kind := "Cannot patch", tree.Ordinary
	if f, ok := errors.AsType[*tree.Failure](err); ok {
		summary, kind = f.Summary, f.Kind
	}
	diag := errorAt(at, summary, fmt.Sprintf("In %s, %s", t, t.withoutEnvironment(err.Error())))
	diag.Extra = kind
	return diag
}

// withoutEnvironment removes the values of tap.env from a message. A failure quotes no value,
// but it does name keys, and a rule can use tap.env as a key.
func (t *target) withoutEnvironment(message string) string {
	var secrets []string
	for _, s := range t.steps {
		if s.creation != nil {
			secrets = append(secrets, s.creation.body.Secrets()...)
		}
		for _, o := range s.operations {
			if o.Value != nil {
				secrets = append(secrets, o.Value.Secrets()...)
			}
		}
	}
	for _, secret := range secrets {
		quoted := strconv.Quote(secret)
		message = strings.NewReplacer(secret, "…", tree.Escape(secret), "…", quoted[1:len(quoted)-1], "…").Replace(message)
	}
	return message
}

// verify parses each changed block once more, since text that the engine cannot
// read must never leave this package.
func (t *target) verify() {
	for _, b := range t.edited {
		lastEdit := b.edits[len(b.edits)-1]
		t.verifyBody(tree.BlockBody(b.Block, b.Edited(b.edits)), lastEdit.By[0].Declared)
	}
	for _, b := range t.created {
		t.verifyBody(tree.NewBody(b.body, nil), b.by[len(b.by)-1])
	}
}

func (t *target) verifyBody(body *tree.Node, blame hcl.Range) {
	if err := body.CheckNesting(); err != nil {
		t.fail(blame, err)
		return
	}
	diags := body.Parse()
	if diags.HasErrors() {
		// Only the summary, since a detail may quote text from the environment.
		t.fail(blame, tree.Fail("Invalid result", "the rules give text that does not parse: %s.", diags[0].Summary))
	}
}
