package op

import (
	"encoding/json"
	"maps"
	"slices"
	"sort"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// The json-patch library applies a patch that adds, removes and replaces within plain
// data. The text is then edited to match the library's result.
//
// Any other patch is applied to the text itself (json_patch.go), for three reasons:
//   - Expressions and blocks have no JSON that the library could be given.
//   - Its result does not tell which text moved where. So move, copy and a shift
//     within a list would lose comments and layout.
//   - It departs from RFC 6902. Its test takes a missing key for null, and tells 1
//     from 1.0. It reads the key "" as the object itself, and 01 and -1 as indexes.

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

// target returns the place that the patch applies to, or nil if that holds no plain data.
func (d *dataPatch) target(root *tree.Place) *tree.Place {
	if d == nil {
		return nil
	}
	places, err := root.Resolve(d.base)
	if err != nil {
		return nil
	}
	p := places[0]
	if p.Body != nil || !p.Expr.IsObject() && !p.Expr.IsTuple() || !p.Expr.IsData() {
		return nil
	}
	return p
}

// apply returns data after the steps that succeed, and how many those are.
func (d *dataPatch) apply(data []byte) (patched []byte, succeeded int) {
	// The zero options allow no negative index, and leave <, > and & as they are.
	first := func(steps int) ([]byte, error) {
		return d.patch[:steps].ApplyWithOptions(data, &jsonpatch.ApplyOptions{})
	}
	if patched, err := first(len(d.patch)); err == nil {
		return patched, len(d.patch)
	}
	// The library does not say which step failed.
	succeeded = sort.Search(len(d.patch), func(i int) bool {
		_, err := first(i + 1)
		return err != nil
	})
	patched, _ = first(succeeded)
	return patched, succeeded
}

// patchData has the library apply the patch to the data at p.
func (r *run) patchData(root, p *tree.Place) error {
	patched, succeeded := r.Patch.data.apply([]byte(p.Expr.JSON()))
	want := tree.Data(string(patched))
	if err := want.CheckNesting(); err != nil {
		return err
	}
	r.pinWayTo(p)
	p.PinKey(r.editor)
	r.warnOfDynamicsAround(p)
	if err := r.reconcile(p, want); err != nil || succeeded == len(r.Patch.steps) {
		return err
	}

	// Such a step fails only if its path leads nowhere. The library's message does not say where it ends.
	root.Refresh()
	places, err := root.Resolve(r.Patch.steps[succeeded].path)
	if err == nil {
		err = places[0].Reached()
	}
	if err == nil {
		err = places[0].Missing()
	}
	return r.Patch.failureAt(succeeded, err)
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
