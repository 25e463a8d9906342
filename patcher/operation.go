package patcher

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// A verb is a kind of operation.
type verb struct {
	// required and optional list its arguments. path is required unless listed.
	required, optional []string
	// wholeBlock allows the empty path.
	wholeBlock bool
	// run carries it out at one of the places that the path leads to.
	run func(e *editor, p *place) error
}

var verbs = map[string]verb{
	"add":        {run: runAdd, required: []string{"value"}},
	"append":     {run: runAppend, required: []string{"value"}, optional: []string{"key"}},
	"copy":       {run: runCopy, required: []string{"from"}},
	"json_patch": {run: runJSONPatch, required: []string{"file"}, optional: []string{"path"}, wholeBlock: true},
	"merge":      {run: runMerge, required: []string{"value"}, wholeBlock: true},
	"move":       {run: runMove, required: []string{"from"}},
	"remove":     {run: runRemove},
	"replace":    {run: runReplace, required: []string{"value"}},
	"set":        {run: runSet, required: []string{"value"}},
}

// An operation is one block of a rule, such as add { … }.
type operation struct {
	verb
	name     string
	order    int       // among all operations
	declared hcl.Range // the block's header
	subject  hcl.Range // the path, which failures point at

	path  []segment
	from  []segment
	key   string
	value *value
	steps []patchStep
}

// apply runs the operation wherever its path leads. It goes backward, so that an
// edit never shifts the index of a place that is still to come.
func (e *editor) apply() error {
	op := e.op
	places, err := e.root.resolve(op.path, op.value != nil && !op.value.isBody && op.name != "merge")
	if err != nil {
		return err
	}
	for _, p := range slices.Backward(places) {
		if err := op.run(e, p); err != nil {
			return err
		}
	}
	return nil
}

// reach returns the operation's value for a place that must be the end of its path.
func (e *editor) reach(p *place) (*node, error) {
	if err := p.reached(); err != nil {
		return nil, err
	}
	return e.op.value.at(e.target, p)
}
