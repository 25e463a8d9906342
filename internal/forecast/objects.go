package forecast

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// FinishWithObjects is [Draft.Finish], and also works out what becomes of each Kubernetes object.
// Which questions that takes depends on the answers, so the world is asked as the work goes on.
// The world may be nil if no cluster was reached.
func (d *Draft) FinishWithObjects(world rollout.World) *Forecast {
	f := d.Finish()
	changing := slices.DeleteFunc(slices.Clone(f.Packages), func(p *Package) bool {
		return !f.IsJudged(p) || !p.Deploys() && !p.Removes() || p.Renames()
	})
	l := layout{f: f}
	if f.HasReleases() && slices.ContainsFunc(changing, func(p *Package) bool { return len(p.Outcomes) > 0 }) {
		l.read(world, slices.ContainsFunc(changing, (*Package).Deploys))
	}
	sequences := l.sequences(changing)
	if !l.canPlay {
		return f
	}
	f.Zarf = l.zarf
	rollout.Play(world, l.api, sequences)

	var probing sync.WaitGroup
	for _, p := range changing {
		probing.Go(func() { f.probe(p) })
	}
	probing.Wait()
	return f
}

// FinishLike is [Draft.Finish] with the objects of an earlier forecast of the same change in flight.
func (d *Draft) FinishLike(earlier *Forecast) *Forecast {
	f := d.Finish()
	f.Zarf = earlier.Zarf
	i := slices.IndexFunc(earlier.Packages, earlier.IsJudged)
	for _, p := range f.Packages {
		if i < 0 || !f.IsJudged(p) {
			continue
		}
		for _, o := range p.Outcomes {
			if same := earlier.Packages[i].OutcomeOf(o.Release); same != nil {
				o.Objects, o.Screen = same.Objects, same.Screen
			}
		}
	}
	return f
}

// Objects is what becomes of one release's objects.
type Objects struct {
	// A release that is reinstalled has both. Neither is set if the objects were not looked at.
	Removal, Deployment *rollout.Step
	// IfUninstalled is what uninstalling an orphan by hand would do.
	IfUninstalled *rollout.Step

	Assumed   []string // the variables and values that an action sets, and that are assumed to stay
	Resets    []Reset  // only at a first deployment
	Unbrought []UnbroughtImage
	idle      [][]string // the paths of the changed values that have no effect

	job      rollout.Job
	prepared values.Prepared
}

// Steps returns the steps that were laid out for the release, in order.
func (o Objects) Steps() []*rollout.Step {
	return slices.DeleteFunc([]*rollout.Step{o.Removal, o.Deployment}, func(s *rollout.Step) bool { return s == nil })
}

// AsksCapabilities reports whether the release's chart can ask which kinds the cluster serves.
func (o Objects) AsksCapabilities() bool {
	return bytes.Contains(unpacked(o.job.Chart), []byte("Capabilities.APIVersions"))
}

// OthersAreUnderWay reports whether, in flight, another package may be deployed at the same time as p.
func (f *Forecast) OthersAreUnderWay(p *Package) bool {
	return f.InFlight != nil && f.Any(func(other *Package) bool { return other != p && other.Deploys() && !f.WaitsFor(other, p) })
}

// EachStep yields the steps of every release that is judged, with the package and the outcome that each is for.
func (f *Forecast) EachStep() iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for _, p := range f.Packages {
			for _, o := range p.Outcomes {
				for _, s := range o.Steps() {
					if !yield(Step{Step: s, Package: p, Outcome: o}) {
						return
					}
				}
			}
		}
	}
}

// A Step is one step of the rollout, with what it is for.
type Step struct {
	*rollout.Step
	Package *Package
	Outcome *Outcome
}

// StoresData says in a sentence why the loss of an object is a loss of data.
// It reports false if that is not so. A CRD stores data only while it has objects, which the caller must ask.
func (f *Forecast) StoresData(o manifest.Object) (why string, stores bool) {
	kind := o.Kind()
	switch {
	case slices.ContainsFunc(f.Policy.Protect, kind.IsNamed):
		return "A guard block protects this kind.", true
	case kind == manifest.Claim:
		return "Its volume is deleted with it, unless the volume's reclaim policy is Retain.", true
	case kind == manifest.Volume:
		return "What the volume holds may be deleted with it.", true
	case kind == manifest.Namespace:
		return "Everything in the namespace is deleted with it.", true
	case o.StorageField() != "":
		return fmt.Sprintf("It has %s, so its volumes may be deleted with it.", o.StorageField()), true
	}
	return "", false
}

// Loses says what data goes when a step deletes an object, or replaces it as a hook. It reports false if none does.
func (f *Forecast) Loses(o *rollout.Object) (why string, loses bool) {
	deleted := o.Action == verdict.Delete || o.Hook && o.New.ReplacesEarlierHook()
	switch {
	case !deleted || o.Found == nil && (o.Hook || o.Unread.Kind == rollout.NoGap):
		return "", false
	case len(o.Casualties) > 0 && o.Key.Kind == manifest.CRD:
		return "Kubernetes deletes every object of that kind with it.", true
	case len(o.Casualties) > 0:
		return "Kubernetes deletes the claims that it owns with it.", true
	case o.Hook:
		return f.StoresData(o.New)
	}
	if why, stores := f.StoresData(o.Old); stores {
		return why, true
	}
	// An operator's defaults, or an edit, can have given it storage.
	return f.StoresData(o.Found)
}
