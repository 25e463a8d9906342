package rollout

import (
	"cmp"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// deploy plays an install or an upgrade.
func (s *Step) deploy() {
	if s.StoredJob != nil {
		stored, gap := s.render(s.StoredJob, &lookout{step: s})
		if gap.Kind != NoGap || stored.Failure.Summary != "" {
			s.Gap = Gap{Forbidden, "the release cannot be read, and what is in state cannot be rendered"}
			return
		}
		s.Stored = stored.Objects
	}

	l := &lookout{step: s}
	s.Rendering, s.Gap = s.render(s.Job, l)
	s.Missed, s.readsData = l.missed, l.readsData
	if !s.IsKnown() {
		return
	}
	again := cmp.Or(s.Rendering.Again, &s.Rendering.Output)
	objects, sameObjects := s.newObjects(s.Rendering.Objects, again.Objects)
	hooks, sameHooks := s.newObjects(s.Rendering.Hooks, again.Hooks)
	if !sameObjects || !sameHooks {
		s.Gap = Gap{NotYet, "which objects the chart makes depends on a random result or on the time"}
		return
	}

	crds := s.handleCRDs()
	s.api = withDefinitions(s.api, crds)
	served := s.api
	s.api = withOwnKinds(s.api, s.Rendering.Objects)
	objects = s.pairWithStored(objects)
	s.locate(objects)
	blanks := usesBlank(s.Job.RenderJob, s.Rendering)
	for _, o := range objects {
		o.Unserved = lacks(served, o.New)
		o.OldUnserved = lacks(served, o.Old)
		if !o.decide(blanks) {
			s.Gap = gapOfAction
			return
		}
	}

	event := "upgrade"
	if s.IsInstall() {
		event = "install"
	}
	s.api = withOwnKinds(s.api, s.Rendering.Hooks)
	before, after := s.hooksAt(hooks, event)
	for _, o := range slices.Concat(before, after) {
		o.Unserved = lacks(s.api, o.New)
	}
	s.setObjects(slices.Concat(crds, before, objects, after))
	s.api = served
}

// withOwnKinds adds the kinds that a release defines itself, so that its objects of those kinds can be named.
func withOwnKinds(api fact.API, objects []manifest.Object) fact.API {
	for _, o := range objects {
		if o.Kind() == manifest.CRD {
			api.Resources = append(slices.Clip(api.Resources), resourcesOf(o)...)
		}
	}
	return api
}

// newObjects compares two renderings, to find what is generated. It reports false if they do not have the same objects.
func (s *Step) newObjects(first, second []manifest.Object) ([]*Object, bool) {
	if !slices.EqualFunc(first, second, func(a, b manifest.Object) bool { return a.Kind() == b.Kind() }) {
		return nil, false
	}
	objects := make([]*Object, len(first))
	for i, text := range first {
		objects[i] = &Object{Step: s, New: text}
		if s.Rendering.Again != nil {
			objects[i].generated = manifest.Diff(text, second[i])
		}
	}
	return objects, true
}

// pairWithStored gives each new object its old text, and adds those that leave the release.
// Of two documents for one object, the later one counts.
func (s *Step) pairWithStored(applied []*Object) []*Object {
	var objects []*Object
	byKey := map[manifest.Key]*Object{}
	add := func(o *Object) *Object {
		o.Key = s.KeyOf(o.text())
		if first := byKey[o.Key]; first != nil && o.Key.Name != "" {
			return first
		}
		byKey[o.Key] = o
		objects = append(objects, o)
		return o
	}
	for _, o := range applied {
		*add(o) = *o
	}
	for _, old := range s.Stored {
		// Helm cannot find again an object that the API server has named.
		if old.Key().Name != "" {
			add(&Object{Step: s, Old: old}).Old = old
		}
	}
	return objects
}

// text returns the object as the new manifest has it, or else the stored one.
func (o *Object) text() manifest.Object {
	if o.New == nil {
		return o.Old
	}
	return o.New
}

// decide works out what an install or upgrade does to the object. It reports false if a blank keeps that unknown.
func (o *Object) decide(mayHaveBlanks bool) bool {
	if o.New == nil {
		o.Action = verdict.Delete
		// Only the live object's annotation counts. The stored one is the best guess at it.
		if o.Found.IsKeptOnUpgrade() || o.Found == nil && o.Old.IsKeptOnUpgrade() {
			o.Action = verdict.Keep
		}
		return true
	}

	var unknown []manifest.Path
	if mayHaveBlanks {
		unknown = settleBlanks(o)
		inKey := slices.ContainsFunc(unknown, func(path manifest.Path) bool { return hasBlank(path.String()) })
		if inKey || hasBlank(o.Key.String()) || len(unknown) > 0 && o.Step.IsInstall() {
			return false
		}
	}

	switch {
	case o.Found == nil && (o.Old == nil || o.Unread.Kind == NoGap), o.Old == nil && o.IsInTheWay():
		o.Action = verdict.Create
		return true
	case o.Old == nil:
		o.Fields = fieldsOf(uncovered(o.Found, o.New))
	default:
		o.Fields = fieldsOf(manifest.Diff(o.Old, o.New))
	}
	for _, d := range o.generated {
		o.markInexact(d.Path, verdict.FieldGenerated)
	}
	for _, path := range unknown {
		o.markInexact(path, verdict.FieldUnknown)
	}
	if len(o.Fields) > 0 {
		o.Action = verdict.Update
	}
	return true
}

// uncovered returns the fields of a manifest's object that a live one lacks, or has with other values.
func uncovered(live, given manifest.Object) []manifest.Difference {
	if given.Kind() == manifest.Secret {
		given = given.WithSecretData(given.SecretData())
	}
	return slices.DeleteFunc(manifest.Diff(live, given), func(d manifest.Difference) bool {
		return d.Reordered || manifest.Covers(d.Before, d.After) || d.Path.Last() == "namespace" && len(d.Path) == 2
	})
}

func fieldsOf(differences []manifest.Difference) []Field {
	fields := make([]Field, len(differences))
	for i, d := range differences {
		fields[i] = Field{Difference: d, Action: verdict.FieldChanged}
		if d.Before == nil {
			fields[i].Action = verdict.FieldAdded
		} else if d.After == nil {
			fields[i].Action = verdict.FieldRemoved
		}
	}
	return fields
}

// markInexact says of a field that its new value is only a stand-in.
func (o *Object) markInexact(path manifest.Path, action verdict.FieldAction) {
	covered := false
	for i := range o.Fields {
		f := &o.Fields[i]
		switch {
		case f.Reordered || !f.Path.Overlaps(path):
			continue
		case f.Path.Within(path):
			f.Action = action
		}
		f.Inexact, covered = true, true
	}
	if value := o.New.Get(path); !covered && value != nil {
		o.Fields = append(o.Fields, Field{Difference: manifest.Difference{Path: path, Before: o.Old.Get(path), After: value}, Action: action, Inexact: true})
	}
}

// handleCRDs returns the objects in crds/ that an install applies. An upgrade skips them all.
// An install creates those that are missing. If it is server-side, it overwrites the others.
func (s *Step) handleCRDs() []*Object {
	var crds []*Object
	for _, text := range s.Rendering.CRDs {
		crds = append(crds, &Object{Step: s, Key: s.KeyOf(text), New: text, InCRDs: true})
	}
	s.locate(crds)
	for _, o := range crds {
		if o.Found != nil && o.Key.Kind == manifest.CRD {
			o.Fields = specDifferences(o.Found, o.New)
		}
	}
	if !s.IsInstall() {
		s.Skipped = crds
		return nil
	}

	crds = slices.DeleteFunc(crds, func(o *Object) bool { return o.Found != nil && !s.ServerSide })
	for _, o := range crds {
		if o.Found == nil {
			o.Action = verdict.Create
		} else if len(o.Fields) > 0 {
			o.Action = verdict.Update
		}
	}
	return crds
}

// hooksAt returns the hooks that run before and after an event, such as "upgrade".
func (s *Step) hooksAt(hooks []*Object, event string) (before, after []*Object) {
	for _, o := range hooks {
		o.Key, o.Hook, o.Action = s.KeyOf(o.New), true, verdict.Create
		if o.New.RunsAt("pre-" + event) {
			before = append(before, o)
		} else if o.New.RunsAt("post-" + event) {
			after = append(after, o)
		}
	}
	s.locate(slices.Concat(before, after))
	return before, after
}

func (s *Step) setObjects(objects []*Object) {
	s.Objects, s.byKey = objects, make(map[manifest.Key]*Object, len(objects))
	for _, o := range objects {
		// Whether a hook's object stays depends on how the hook ends, so later steps do not count on it.
		if !o.Hook && o.hasFixedName() && !s.Imagined {
			s.byKey[o.Key] = o
		}
	}
}

// uninstall plays an uninstall, which goes by the stored manifest alone.
func (s *Step) uninstall() {
	objects := s.pairWithStored(nil)
	s.locate(objects)
	for _, o := range objects {
		o.Action = verdict.Delete
		if o.Old.IsKeptOnUninstall() {
			o.Action = verdict.Keep
		}
	}
	hooks, _ := s.newObjects(s.StoredHooks, s.StoredHooks)
	before, after := s.hooksAt(hooks, "delete")
	s.setObjects(slices.Concat(before, objects, after))
}
