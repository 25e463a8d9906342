package secret

import (
	"slices"

	"github.com/tapguard/tapguard/internal/manifest"
)

// An Origin says whether a secret went into a name, a key or a value.
type Origin int

// The origins.
const (
	Untraced Origin = iota // there is no telling
	Public
	Sensitive
)

// A Trace tells the origin of each part of a release's objects. It compares them with the objects that
// the same chart gives when the secrets are varied: what changes then came from a secret. The zero value traces nothing.
type Trace struct {
	objects map[manifest.Key]traced
}

type traced struct {
	actual manifest.Object
	// These are nil where a variation lacks the object, or could not be rendered.
	texts, switches manifest.Object
	renamed         bool
	// omitted is the object without any secret. It is set only if another variation could not be rendered.
	omitted manifest.Object
}

// NewTrace takes the objects as they are. varied renders them under a variation, and reports false if it cannot. keyOf names an object.
func NewTrace(actual []manifest.Object, varied func(Variation) ([]manifest.Object, bool), keyOf func(manifest.Object) manifest.Key) Trace {
	texts, hasTexts := varied(Texts)
	switches, hasSwitches := varied(Switches)
	var omitted []manifest.Object
	if !hasTexts || !hasSwitches {
		omitted, _ = varied(Omitted)
	}

	byKey := func(objects []manifest.Object) map[manifest.Key]manifest.Object {
		index := make(map[manifest.Key]manifest.Object, len(objects))
		for _, o := range objects {
			index[keyOf(o)] = o
		}
		return index
	}
	inActual, inTexts, inSwitches, inOmitted := byKey(actual), byKey(texts), byKey(switches), byKey(omitted)

	// An object whose name holds a secret has another name in the variation, and the same place among those of its kind.
	renamed := map[manifest.Kind][]manifest.Object{}
	for _, o := range texts {
		if inActual[keyOf(o)] == nil {
			renamed[o.Kind()] = append(renamed[o.Kind()], o)
		}
	}
	t := Trace{objects: map[manifest.Key]traced{}}
	for _, o := range actual {
		key := keyOf(o)
		entry := traced{actual: o, texts: inTexts[key], switches: inSwitches[key], omitted: inOmitted[key]}
		if others := renamed[key.Kind]; entry.texts == nil && len(others) > 0 {
			entry.texts, entry.renamed = others[0], true
			renamed[key.Kind] = others[1:]
		}
		t.objects[key] = entry
	}
	return t
}

// OfName returns the origin of an object's name, and of its namespace.
func (t Trace) OfName(key manifest.Key) (name, namespace Origin) {
	o := t.objects[key]
	switch {
	case o.texts == nil:
		return Untraced, Untraced
	case !o.renamed:
		return Public, Public
	}
	actual, varied := o.actual.Key(), o.texts.Key()
	return originOf(actual.Name == varied.Name), originOf(actual.Namespace == varied.Namespace)
}

func originOf(unchanged bool) Origin {
	if unchanged {
		return Public
	}
	return Sensitive
}

// OfKey returns the origin of the last step of a path.
func (t Trace) OfKey(key manifest.Key, path manifest.Path) Origin {
	o := t.objects[key]
	switch {
	case o.actual.Get(path) == nil:
		return Untraced
	case o.texts.Get(path) != nil:
		return Public
	}
	// A key that holds a secret has been replaced by another. One that is merely gone depended on a condition.
	if t.HasSecretKey(key, path[:len(path)-1]) {
		return Sensitive
	}
	return Untraced
}

// HasSecretKey reports whether a secret goes into one of the keys of the map at a path.
func (t Trace) HasSecretKey(key manifest.Key, path manifest.Path) bool {
	o := t.objects[key]
	actual, _ := manifest.Steps(o.actual.Get(path))
	varied, _ := manifest.Steps(o.texts.Get(path))
	return slices.ContainsFunc(varied, func(step manifest.Step) bool { return !slices.Contains(actual, step) })
}

// OfValue returns the origin of a field's value. That is Untraced if the traced object has another value there.
func (t Trace) OfValue(key manifest.Key, path manifest.Path, value any) Origin {
	o := t.objects[key]
	if !manifest.Equal(o.actual.Get(path), value) {
		return Untraced
	}
	staysIn := func(varied manifest.Object) bool {
		if varied == nil {
			varied = o.omitted
		}
		return manifest.Equal(varied.Get(path), value)
	}
	return originOf(staysIn(o.texts) && staysIn(o.switches))
}
