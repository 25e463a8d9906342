package rollout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/secret"
)

// locate sets what the step finds in the cluster for each object: today's, or what an earlier step leaves.
func (s *Step) locate(objects []*Object) {
	var refs []fact.Ref
	var asked []*Object
	for _, o := range objects {
		text := o.text()
		if ref, possible := s.refOf(text); possible && o.hasFixedName() {
			refs, asked = append(refs, ref), append(asked, o)
		}
		if slices.Contains(s.api.Unlisted, text.APIVersion()) {
			o.Unread = Gap{Unanswered, "the server behind " + text.APIVersion() + " does not answer"}
		}
	}
	s.player.readAhead()
	for i, found := range s.player.find(refs) {
		switch {
		case found.Unconverted:
			asked[i].Unread = Gap{Unconverted, found.Problem}
		case found.Problem != "":
			asked[i].Unread = GapOfRead(found.Problem, found.Forbidden)
		case len(found.Objects) > 0:
			asked[i].Today = found.Objects[0]
		}
	}

	for _, o := range objects {
		o.Found = o.Today
		if last := s.lastHandled(o.Key); last != nil {
			o.Found = last.left(false)
		}
	}
}

// lastHandled returns what the latest of the earlier steps does to an object, or nil if none has it.
func (s *Step) lastHandled(key manifest.Key) *Object {
	for _, earlier := range slices.Backward(s.Earlier) {
		if o := earlier.byKey[key]; o != nil {
			return o
		}
	}
	return nil
}

// A lookout answers the lookups of one rendering, and remembers what they met.
type lookout struct {
	step      *Step
	variation secret.Variation // is made to the data that is found
	second    bool             // generated fields get the second rendering's values

	failure        Gap
	missed         []string
	readsData      bool
	readsGenerated bool
}

func (l *lookout) lookUp(ref fact.Ref) fact.Found {
	kind := kindOf(ref.Resource)
	var today fact.Found
	if _, served := resourceFor(l.step.player.api, ref.Resource.APIVersion, kind); served {
		today = l.step.player.find([]fact.Ref{ref})[0]
	}
	if today.Problem != "" {
		l.failure = GapOfRead("a template's lookup failed: "+today.Problem, today.Forbidden)
		return today
	}

	objects := l.overlaid(ref, today.Objects)
	if len(objects) == 0 {
		l.missed = append(l.missed, cmp.Or(ref.Name, ref.Resource.Plural))
	} else if kind == manifest.Secret || kind == manifest.ConfigMap {
		l.readsData = true
	}
	for i, o := range objects {
		objects[i] = l.variation.Object(o)
	}
	return fact.Found{Objects: slices.DeleteFunc(objects, func(o manifest.Object) bool { return o == nil })}
}

// overlaid returns the objects that a ref names once the earlier steps are made, in the API server's order.
func (l *lookout) overlaid(ref fact.Ref, today []manifest.Object) []manifest.Object {
	matches := func(key manifest.Key) bool {
		return key.Kind == kindOf(ref.Resource) && (ref.Name == "" || key.Name == ref.Name) && (ref.Namespace == "" || key.Namespace == ref.Namespace)
	}
	byKey := map[manifest.Key]manifest.Object{}
	for _, o := range today {
		byKey[o.Key()] = o
	}
	for _, earlier := range l.step.Earlier {
		for _, namespace := range earlier.namespaces() {
			if key := namespace.Key(); matches(key) && byKey[key] == nil {
				byKey[key] = namespace
			}
		}
		for key, o := range earlier.byKey {
			if matches(key) && o.Changes() {
				byKey[key] = o.left(l.second)
				l.readsGenerated = l.readsGenerated || len(o.generated) > 0
			}
		}
	}

	var objects []manifest.Object
	for _, key := range slices.SortedFunc(maps.Keys(byKey), func(a, b manifest.Key) int { return cmp.Compare(a.String(), b.String()) }) {
		if byKey[key] != nil {
			objects = append(objects, byKey[key])
		}
	}
	return objects
}

// namespaces returns the Namespaces that Zarf creates for a release, if they are missing.
func (s *Step) namespaces() []manifest.Object {
	if s.Job == nil || !s.IsKnown() {
		return nil
	}
	names := []string{s.Release.Namespace}
	for _, o := range s.Rendering.Objects {
		names = append(names, o.Key().Namespace)
	}
	slices.Sort(names)

	namespaces := slices.Clone(s.Rendering.Namespaces)
	for _, name := range slices.Compact(names) {
		if name != "" {
			labels := map[string]any{manifest.ManagedBy: "zarf", "zarf.dev/agent": "mutate"}
			namespaces = append(namespaces, manifest.Object{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name, "labels": labels}})
		}
	}
	return namespaces
}

// Namespace returns a namespace as the step's objects find it, or nil if that cannot be told. It may ask the [World].
func (s *Step) Namespace(name string) manifest.Object {
	namespaces := fact.Resource{APIVersion: "v1", Kind: "Namespace", Plural: "namespaces"}
	found := (&lookout{step: s}).lookUp(fact.Ref{Resource: namespaces, Name: name})
	for _, namespace := range slices.Concat(found.Objects, s.namespaces()) {
		if found.Problem == "" && namespace.Key().Name == name {
			return namespace
		}
	}
	return nil
}
