// Package op carries out the operations of rules, such as add and merge, on the
// tree of one block.
//
// An [Operation] is a [Verb] with its arguments. [Operation.Apply] resolves its
// path, and runs the verb at each place that the path leads to. Each verb has a file
// of its own and an entry in [Verbs]. What it writes is a [Value].
//
// Where a path meets an opaque expression, merge and append "wrap" it: they write
// an expression around it that has the engine do the work (wrap.go).
package op

import (
	"slices"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A Verb is a kind of operation.
type Verb struct {
	// Required and Optional list its arguments.
	Required, Optional []string
	// WholeBlock allows the empty path.
	WholeBlock bool

	// run carries it out at one of the places that the path leads to.
	run func(r *run, p *tree.Place) error
}

// Verbs holds every verb by its name.
var Verbs = map[string]Verb{
	"add":        {run: (*run).add, Required: []string{"value", "path"}},
	"append":     {run: (*run).append, Required: []string{"value", "path"}, Optional: []string{"key"}},
	"copy":       {run: (*run).copy, Required: []string{"from", "path"}},
	"json_patch": {run: (*run).jsonPatch, Required: []string{"file"}, Optional: []string{"path"}, WholeBlock: true},
	"merge":      {run: (*run).merge, Required: []string{"value", "path"}, Optional: []string{"keep_existing"}, WholeBlock: true},
	"move":       {run: (*run).move, Required: []string{"from", "path"}},
	"remove":     {run: (*run).remove, Required: []string{"path"}},
	"replace":    {run: (*run).replace, Required: []string{"value", "path"}},
	"set":        {run: (*run).set, Required: []string{"value", "path"}},
}

// An Operation is one block of a rule, such as add { … }.
type Operation struct {
	text.Author
	Verb string // a key of Verbs

	Path, From   tree.Path
	Key          string
	KeepExisting bool
	Value        *Value
	Patch        *JSONPatch
}

// A Block is the top-level block that an operation is applied to.
type Block struct {
	Root       *tree.Place
	Type, Name string // for tap.type and tap.name
	Growth     *tree.Growth
	// IsObject reports whether an opaque expression is sure to yield an object there.
	IsObject func(*tree.Node) bool
}

// An Outcome is what an operation did to a block.
type Outcome struct {
	Changed bool
	// Warnings tell where it may not have done what its author thinks.
	Warnings []tree.Failure
}

// A run is one operation at work on one block.
type run struct {
	*Operation
	block    Block
	editor   *tree.Editor
	warnings []tree.Failure
}

// Apply runs the operation wherever its path leads. After an error the block may be half edited.
func (o *Operation) Apply(block Block) (Outcome, error) {
	r := &run{Operation: o, block: block, editor: &tree.Editor{Author: &o.Author, Growth: block.Growth}}
	err := block.Root.Body.KeepingIgnoredChanges(r.editor, r.everywhere)
	return Outcome{Changed: r.editor.Changed, Warnings: r.warnings}, err
}

func (r *run) everywhere() error {
	resolve := r.block.Root.Resolve
	if r.Value != nil && !r.Value.node.IsBody && r.Verb != "merge" {
		resolve = r.block.Root.ResolveForExpression
	}
	places, err := resolve(r.Path)
	if err != nil {
		return err
	}
	// Going backward, an edit never shifts the index of a place that is still to come.
	for _, p := range slices.Backward(places) {
		r.pinWayTo(p)
		if r.Verb != "remove" {
			r.warnOfDynamicsAround(p)
		}
		if err := Verbs[r.Verb].run(r, p); err != nil {
			return err
		}
	}
	return nil
}

// pinWayTo pins each key that a path passes through on its way to p.
func (r *run) pinWayTo(p *tree.Place) {
	if len(p.Rest) > 0 {
		p.PinKey(r.editor)
	}
	for outer := p.Up; outer != nil; outer = outer.Up {
		outer.PinKey(r.editor)
	}
}

// valueAt returns the operation's value for a place. The caller must not edit it.
func (r *run) valueAt(p *tree.Place) (*tree.Node, error) {
	if r.Value.usesOld {
		p.PinKey(r.editor)
	}
	return r.Value.At(r.block, p)
}

// valueAtEnd is valueAt for a place that must be the end of its path.
func (r *run) valueAtEnd(p *tree.Place) (*tree.Node, error) {
	if err := p.Reached(); err != nil {
		return nil, err
	}
	return r.valueAt(p)
}

// maxWarnings bounds the warnings of one operation on one block.
const maxWarnings = 5

func (r *run) warn(kind tree.FailureKind, summary, format string, args ...any) {
	if len(r.warnings) == maxWarnings {
		return
	}
	warning := *kind.Fail(summary, format, args...)
	if !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}
