package op

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// jsonPatch gives the whole patch either to the library or to takeStep. Which of
// them gets it is settled beforehand, and its answer is final.
func (r *run) jsonPatch(root *tree.Place) error {
	if err := root.Reached(); err != nil {
		return err
	}
	root.PinKey(r.editor)

	if p := r.Patch.data.target(root); p != nil {
		return r.patchData(root, p)
	}
	for i, s := range r.Patch.steps {
		root.Refresh() // The last step may have replaced it.
		if err := r.takeStep(root, s); err != nil {
			return r.Patch.failureAt(i, err)
		}
	}
	return nil
}

// failureAt names the step that a failure is about.
func (j *JSONPatch) failureAt(i int, err error) error {
	if f, ok := errors.AsType[*tree.Failure](err); ok {
		return f.Kind.Fail(f.Summary, "operation %d of the patch, %s, fails: %s", i+1, j.steps[i].op, f.Detail)
	}
	return err
}

// takeStep carries out one step on the text.
func (r *run) takeStep(root *tree.Place, s step) error {
	if s.op == "move" && len(s.path) > 0 {
		return r.moveWithin(root, s.from, s.path)
	}
	places, err := root.Resolve(s.path)
	if err != nil {
		return err
	}
	p := places[0]
	if err := p.Reached(); err != nil {
		return err
	}
	if s.op == "test" {
		return testEqual(p, tree.Data(s.value))
	}
	if p.Up == nil {
		return tree.Fail("Invalid path", "a top-level block is neither replaced nor removed.")
	}
	if !p.Exists() && (s.op == "remove" || s.op == "replace") {
		return p.Missing()
	}

	r.pinWayTo(p)
	if s.op == "remove" {
		p.In.Remove(r.editor, p.Key)
		return nil
	}
	r.warnOfDynamicsAround(p)
	return r.writeStep(root, s, p)
}

// writeStep puts the value of an add, replace, copy or move at p.
func (r *run) writeStep(root *tree.Place, s step, p *tree.Place) error {
	c, err := r.clippingFor(root, s, p)
	if err != nil {
		return err
	}
	// The root is always replaced, even where it is an element of a list.
	replaces := s.op == "replace" || len(s.path) == 0 && p.Exists()
	if replaces && p.In.IsList() {
		return p.Put(r.editor, c.nodes[0])
	}
	return r.place(c, p)
}

func (r *run) clippingFor(root *tree.Place, s step, p *tree.Place) (clipping, error) {
	if s.op == "add" || s.op == "replace" {
		return fitToBlocks(p, tree.Data(s.value))
	}
	source, err := r.locate(root, s.from)
	if err != nil {
		return clipping{}, err
	}
	return copyOf(source)
}

func testEqual(p *tree.Place, value *tree.Node) error {
	if err := p.Found(); err != nil {
		return err
	}
	switch tree.Equal(p.Element, tree.Element{Expr: value}) {
	case tree.No:
		return tree.Fail("Test failed", "%s has another value.", p)
	case tree.Undecided:
		return p.Undecidable("holds an expression that only the engine can evaluate")
	default:
		return nil
	}
}

// fitToBlocks reads a JSON value as blocks where p takes nothing else.
func fitToBlocks(p *tree.Place, value *tree.Node) (clipping, error) {
	owner, inBody := p.In.(*tree.Body)
	_, amongBlocks := p.In.(*tree.BlockList)
	takesBlocks := amongBlocks || p.Blocks != nil || inBody && owner.TakesOnlyBlocks(p.Key)
	if !takesBlocks {
		return clipping{nodes: []*tree.Node{value}}, nil
	}

	objects := []*tree.Item{{Value: value}}
	if inBody && value.IsTuple() {
		objects = value.Items()
	}
	c := clipping{allBlocks: inBody}
	for _, o := range objects {
		body := asBody(o.Value)
		if body == nil {
			return c, tree.Fail("Block body required", "%s takes blocks, which are objects whose keys are argument names.", p)
		}
		c.nodes = append(c.nodes, body)
	}
	return c, nil
}

// asBody returns nil for what is no object, or has a key that no argument can have.
func asBody(object *tree.Node) *tree.Node {
	isNoName := func(it *tree.Item) bool { return !text.IsIdentifier(it.Name) }
	if !object.IsObject() || slices.ContainsFunc(object.Items(), isNoName) {
		return nil
	}
	var lines strings.Builder
	for _, it := range object.Items() {
		fmt.Fprintf(&lines, "  %s = %s\n", it.Name, it.Value.Native())
	}
	return tree.NewBody("{\n"+lines.String()+"}", nil)
}
