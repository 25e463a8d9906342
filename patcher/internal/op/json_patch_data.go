package op

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// The json-patch library applies a patch to a value that is plain data, and the
// text is then brought in line with its result. The rest is ours (json_patch.go),
// for three reasons. Expressions and blocks have no JSON to give it. Its result
// does not tell which text moved where, so move, copy and a shift within a list
// would lose comments and layout. And it departs from RFC 6902: its test takes a
// missing key for null and 1 for other than 1.0, it reads the key "" as the
// object itself, and it accepts 01 and -1 as indexes.

// A dataPatch is a patch that the library can apply.
type dataPatch struct {
	base  tree.Path       // of the innermost element that holds all that it touches
	patch jsonpatch.Patch // with paths from there
}

// maxDataSteps keeps long patches linear: at each step the library searches an
// object's keys one by one.
const maxDataSteps = 500

// asDataPatch returns nil unless every step suits the library.
func asDataPatch(steps []step) *dataPatch {
	if len(steps) == 0 || len(steps) > maxDataSteps || slices.ContainsFunc(steps, step.needsText) {
		return nil
	}
	base := steps[0].path
	for _, s := range steps {
		shared := 0
		for shared < len(base) && shared < len(s.path)-1 && base[shared] == s.path[shared] {
			shared++
		}
		base = base[:shared]
	}

	d := &dataPatch{base: base}
	for _, s := range steps {
		relative := maps.Clone(s.decoded)
		relative["path"] = new(json.RawMessage(text.QuoteJSON(s.path[len(base):].String())))
		d.patch = append(d.patch, relative)
	}
	return d
}

func (s step) needsText() bool {
	if len(s.path) == 0 || slices.ContainsFunc(s.path, libraryMisreads) || !tree.Data(s.value).IsData() {
		return true
	}
	last := s.path[len(s.path)-1]
	switch s.op {
	case "replace":
		return false
	case "add", "remove":
		return last.IsIndex() && last.Name != "-"
	default:
		return true
	}
}

func libraryMisreads(s tree.Segment) bool {
	_, err := strconv.Atoi(s.Name)
	return s.Name == "" || err == nil && !s.IsIndex()
}

// result returns the place that the patch applies to, and the value that it makes
// of it. The value is nil if that place holds no plain data, or if the patch fails.
// Taking the steps one by one then tells which of them fails, and why.
func (d *dataPatch) result(root *tree.Place) (*tree.Place, *tree.Node) {
	places, err := root.Resolve(d.base)
	if err != nil {
		return nil, nil
	}
	p := places[0]
	if p.Body != nil || !p.Expr.IsObject() && !p.Expr.IsTuple() || !p.Expr.IsData() {
		return nil, nil
	}
	// The zero options allow no negative index, and leave <, > and & as they are.
	patched, err := d.patch.ApplyWithOptions([]byte(p.Expr.JSON()), &jsonpatch.ApplyOptions{})
	if err != nil {
		return nil, nil
	}
	want := tree.Data(string(patched))
	if want.CheckNesting() != nil {
		return nil, nil
	}
	return p, want
}

// reconcile edits the data at p until it equals want, and leaves the text of every
// part that does already.
func (r *run) reconcile(p *tree.Place, want *tree.Node) error {
	wanted := tree.Element{Expr: want}
	have, need := tree.Element{Expr: p.Expr}.Container(), wanted.Container()
	if have == nil || need == nil || have.IsList() != need.IsList() {
		if tree.Equal(p.Element, wanted) == tree.Yes {
			return nil
		}
		return p.Put(r.editor, tree.Expression(want.Native()))
	}

	for _, key := range slices.Backward(have.Keys()) {
		if !need.Get(key).Exists() {
			have.Remove(r.editor, key)
		}
	}
	for _, key := range need.Keys() {
		if err := r.reconcile(p.Child(have, key), need.Get(key).Expr); err != nil {
			return err
		}
	}
	return nil
}
