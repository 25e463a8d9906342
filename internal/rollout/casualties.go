package rollout

import (
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// findCasualties lists what Kubernetes deletes along with the step's objects.
func (s *Step) findCasualties() {
	for _, o := range s.Objects {
		switch {
		case o.Action != verdict.Delete:
		case o.Key.Kind == manifest.CRD:
			o.listCasualties(o.defines(), "", func(manifest.Object) bool { return true })
		// One whose spec asks for storage counts as data in any case.
		case o.Key.Kind.IsCustom() && o.Today != nil && o.Today.StorageField() == "":
			o.listCasualties(manifest.Claim, o.Key.Namespace, o.isOnlyOwnerOf)
		}
	}
}

// listCasualties looks among the objects of a kind: those in a namespace, or else those in the cluster.
func (o *Object) listCasualties(kind manifest.Kind, namespace string, goes func(manifest.Object) bool) {
	player := o.Step.player
	resource, served := resourceFor(player.api, "", kind)
	if !served {
		return
	}
	found := player.find([]fact.Ref{{Resource: resource, Namespace: namespace}})[0]
	for _, other := range found.Objects {
		if goes(other) {
			o.Casualties = append(o.Casualties, other.Key())
		}
	}
	if found.Problem != "" {
		o.CasualtiesUnread = GapOfRead(found.Problem, found.Forbidden)
	}
}

// isOnlyOwnerOf reports whether the garbage collector deletes another object once this one is gone.
func (o *Object) isOnlyOwnerOf(other manifest.Object) bool {
	owners := other.Items("metadata", "ownerReferences")
	isAnother := func(owner manifest.Object) bool { return owner.Text("uid") != o.Today.Text("metadata", "uid") }
	return len(owners) > 0 && !slices.ContainsFunc(owners, isAnother)
}
