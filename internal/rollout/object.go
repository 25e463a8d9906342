package rollout

import (
	"cmp"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// An Object is what a step does to one Kubernetes object.
type Object struct {
	Key    manifest.Key
	Step   *Step
	Action verdict.ObjectAction // empty if Helm applies it as it is
	Fields []Field              // of an update

	Old, New manifest.Object // as the stored and the new manifest have it; either may be nil
	Hook     bool
	InCRDs   bool // it comes from a crds/ directory, and so belongs to no release

	Today  manifest.Object // as it is in the cluster; nil if it is not there
	Found  manifest.Object // the same, after the earlier steps
	Unread Gap             // why Today is not known
	// Unserved says that the cluster does not serve the kind in New's API version, at the step's turn. OldUnserved says that of Old.
	Unserved, OldUnserved bool

	Answer *fact.Answer // nil if the API server was not asked, or its answer does not count
	// IsValidAnew says that an invalid update would be a valid create, so its fault is a field that cannot change.
	IsValidAnew bool
	Edits       []manifest.Path // the fields that someone else has changed, and that Helm will set back
	Misfit      *Misfit         // nil unless a CRD of the same change refuses the object

	// Casualties go with a deleted object: the objects of a CRD's kind, or the claims that a custom resource owns.
	Casualties       []manifest.Key
	CasualtiesUnread Gap

	// Peers are what the change's other steps do to the same object.
	Peers []*Object
	// AddressRival is another Service of the change that asks for a node port or a cluster IP of this one.
	AddressRival *Object

	generated []manifest.Difference // Before is the first rendering's value, and After the second's
}

// A Field is one field of an object that changes, or may.
type Field struct {
	manifest.Difference
	Action verdict.FieldAction
	// Inexact says that After holds a stand-in for something that is generated or unknown.
	Inexact bool
}

// Changes reports whether the object is created, updated or deleted.
func (o *Object) Changes() bool { return o.Action != "" && o.Action != verdict.Keep }

func (o *Object) changesSpec() bool {
	return slices.ContainsFunc(o.Fields, func(f Field) bool { return f.Path.Within(manifest.PathOf("spec")) })
}

// Restarts reports whether the object's pods are replaced.
func (o *Object) Restarts() bool {
	return slices.ContainsFunc(o.Fields, func(f Field) bool { return f.Action != verdict.FieldUnknown && o.Key.Kind.IsRestartedBy(f.Path) })
}

// Owner returns the release that the object belongs to when the step finds it. It reports false if it belongs to none.
func (o *Object) Owner() (fact.Release, bool) {
	owner := fact.Release{Namespace: o.Found.Annotation(manifest.ReleaseNamespace), Name: o.Found.Annotation(manifest.ReleaseName)}
	return owner, owner.Name != "" && owner.Namespace != "" && o.Found.Label(manifest.ManagedBy) == "Helm"
}

// IsInTheWay reports whether Helm would refuse to go on, because the object exists and is not the release's.
// Helm asks that only of an object that the stored manifest lacks under this API version.
func (o *Object) IsInTheWay() bool {
	if o.New == nil || o.Found == nil || o.Hook || o.InCRDs || o.Old.APIVersion() == o.New.APIVersion() {
		return false
	}
	owner, owned := o.Owner()
	return !owned || owner != o.Step.Release
}

// IsLeftOver reports whether the object is a hook that Helm finds in the cluster, and does not delete first. An earlier run has usually left it.
func (o *Object) IsLeftOver() bool {
	return o.Hook && o.Found != nil && !o.New.ReplacesEarlierHook() && o.Step.byKey[o.Key] == nil
}

// IsGenerated reports whether a field, or a part of it, is random or depends on the time.
func (o *Object) IsGenerated(path manifest.Path) bool {
	return slices.ContainsFunc(o.generated, func(d manifest.Difference) bool { return d.Path.Overlaps(path) })
}

var namePath = manifest.PathOf("metadata", "name")

// hasFixedName reports whether the object's name is known before the deployment.
func (o *Object) hasFixedName() bool { return o.Key.Name != "" && !o.IsGenerated(namePath) }

// HasKnownNamespace reports whether the object's namespace is known before the deployment.
func (o *Object) HasKnownNamespace() bool {
	return !hasBlank(o.Key.Namespace) && !o.IsGenerated(manifest.PathOf("metadata", "namespace"))
}

// CanBeNamedByServer reports whether Helm gets by with the object's generateName. It does so only if it creates
// the object client-side, and never has to find it: not in an upgrade, and not to delete it as a hook.
func (o *Object) CanBeNamedByServer() bool {
	switch {
	case o.Step.ServerSide || o.New.GenerateName() == "":
		return false
	case o.Hook:
		return !o.New.ReplacesEarlierHook() && !o.New.IsDeletedAfterSuccess()
	}
	return o.Step.IsInstall()
}

// Name returns the object's name. The part of it that is made up at the deployment is an asterisk.
func (o *Object) Name() string {
	if o.Key.Name == "" {
		return cmp.Or(o.New.GenerateName(), o.Old.GenerateName()) + "*"
	}
	for _, d := range o.generated {
		if other, isText := d.After.(string); isText && slices.Equal(d.Path, namePath) {
			return sharedWords(o.Key.Name, other) + "*"
		}
	}
	return o.Key.Name
}

// sharedWords returns the start that two names have in common, up to its last hyphen.
func sharedWords(a, b string) string {
	end := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '-' {
			end = i + 1
		}
	}
	return a[:end]
}

// left returns the object as the step leaves it in the cluster, as nearly as that can be told. It is nil if the object is gone.
// With second, generated fields have the second rendering's values.
func (o *Object) left(second bool) manifest.Object {
	if o.Action == verdict.Delete {
		return nil
	}
	if o.Action == verdict.Keep {
		return o.Found
	}
	left := o.Found
	if o.Action == verdict.Create || left == nil {
		left = o.New
	}
	for _, f := range o.Fields {
		left = left.With(f.Path, f.After)
	}
	if second {
		for _, d := range o.generated {
			left = left.With(d.Path, d.After)
		}
	}
	if o.Key.Namespace != "" {
		left = left.With(manifest.PathOf("metadata", "namespace"), o.Key.Namespace)
	}
	if o.Key.Kind == manifest.Secret {
		left = left.WithSecretData(left.SecretData())
	}
	if o.Hook || o.InCRDs {
		return left
	}
	return left.
		With(manifest.PathOf("metadata", "labels", manifest.ManagedBy), "Helm").
		With(manifest.PathOf("metadata", "annotations", manifest.ReleaseName), o.Step.Release.Name).
		With(manifest.PathOf("metadata", "annotations", manifest.ReleaseNamespace), o.Step.Release.Namespace)
}
