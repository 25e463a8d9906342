package patcher

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

func runJSONPatch(e *editor, p *place) error {
	if err := p.reached(); err != nil {
		return err
	}
	for i, step := range e.op.steps {
		if p.up != nil {
			p.element = p.in.get(p.key) // the last step may have replaced it
		}
		err := step.run(e, p)
		if f, ok := errors.AsType[*failure](err); ok {
			return fail(f.summary, "operation %d of the patch, %s, fails: %s", i+1, step.op, f.detail)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s patchStep) run(e *editor, root *place) error {
	if s.op == "move" && len(s.path) > 0 {
		return move(e, root, s.from, s.path)
	}
	places, err := root.resolve(s.path, false)
	if err != nil {
		return err
	}
	p := places[0]
	if err := p.reached(); err != nil {
		return err
	}
	value := &node{span: span{text: s.value}, json: true, role: verbatim}
	load := cargo{nodes: []*node{value}}
	switch {
	case s.op == "test":
		return test(p, value)
	case p.up == nil:
		return fail("Invalid path", "a top-level block is neither replaced nor removed.")
	case s.op == "move" || s.op == "copy":
		from, err := root.locate(s.from)
		if err != nil {
			return err
		}
		if load, err = from.lift(); err != nil {
			return err
		}
	case s.op != "remove":
		if load, err = fitToBlocks(p, value); err != nil {
			return err
		}
	}
	op := s.op
	switch {
	case op != "remove" && len(s.path) == 0 && p.exists():
		op = "replace" // the root is never an insertion, even into a list
	case op == "move" || op == "copy":
		op = "add"
	}
	return carryOut(e, p, op, load)
}

// test is not left to the library, which takes a missing key for null, and 1 for
// other than 1.0.
func test(p *place, value *node) error {
	if err := p.found(); err != nil {
		return err
	}
	switch equal(p.element, element{expr: value}) {
	case no:
		return fail("Test failed", "%s has another value.", p)
	case undecided:
		return undecidable(p, "holds an expression that only the engine can evaluate")
	default:
		return nil
	}
}

// carryOut has the library add, replace or remove. Source text would not survive
// its JSON, so it works on an outline of the container in which each element is
// false and the new one is true, and the text then follows what became of that.
func carryOut(e *editor, p *place, op string, load cargo) error {
	outline, key := "{}", "k" // the one key that matters; the library misreads ""
	switch {
	case p.in.isList():
		outline, key = "["+strings.TrimSuffix(strings.Repeat("false,", p.in.size()), ",")+"]", p.key
	case p.exists():
		outline = `{"k":false}`
	}
	patch, err := jsonpatch.DecodePatch(fmt.Appendf(nil, `[{"op":%q,"path":"/%s","value":true}]`, op, key))
	if err != nil {
		return err
	}
	result, err := patch.Apply([]byte(outline))
	if err != nil {
		return p.missing()
	}
	lost := strings.Count(outline, "false") > bytes.Count(result, []byte("false"))
	before, _, gained := bytes.Cut(result, []byte("true"))
	if gained && p.in.isList() {
		p.key = strconv.Itoa(bytes.Count(before, []byte("false")))
	}
	switch {
	case !gained:
		p.in.remove(e, p.key)
		return nil
	case lost && p.in.isList():
		return p.in.set(e, p.key, load.nodes[0])
	default:
		return load.drop(e, p)
	}
}

// fitToBlocks reads a JSON value as blocks where p takes nothing else.
func fitToBlocks(p *place, value *node) (cargo, error) {
	owner, inBlock := p.in.(*body)
	_, inBlocks := p.in.(*blockList)
	if !inBlocks && p.blocks == nil && (!inBlock || !owner.layers[0].roleOf(p.key).isBlock()) {
		return cargo{nodes: []*node{value}}, nil
	}
	objects := []*node{value}
	if inBlock && value.is(tupleShape) {
		objects = nil
		for _, it := range value.items {
			objects = append(objects, it.value)
		}
	}
	load := cargo{blocks: inBlock}
	for _, o := range objects {
		if !o.is(objectShape) || slices.ContainsFunc(o.items, func(it *item) bool { return !isIdentifier(it.name) }) {
			return load, fail("Block body required", "%s takes blocks, which are objects whose keys are argument names.", p)
		}
		var lines strings.Builder
		for _, it := range o.items {
			fmt.Fprintf(&lines, "  %s = %s\n", it.name, it.value.native())
		}
		load.nodes = append(load.nodes, &node{span: span{text: "{\n" + lines.String() + "}"}, isBody: true})
	}
	return load, nil
}
