package forecast

import (
	"fmt"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// Dependents are the releases of other packages that have objects of a kind whose CRD a change uninstalls.
type Dependents struct {
	Users    []KindUser
	Problems []string // the releases of which that cannot be told
}

// A KindUser is a release that would lose objects.
type KindUser struct {
	Package fact.ID
	Release fact.Release
	Kinds   []manifest.Kind
}

// releasesOfDependents returns the releases to read for p: those that it uninstalls,
// and if they turn out to define kinds, those of every surviving package.
func (f *Forecast) releasesOfDependents(p *Package) []fact.Release {
	releases := p.Uninstalled()
	if len(releases) == 0 || len(f.Survivors(p)) == 0 {
		return nil
	}
	if kinds, _ := f.uninstalledKinds(p); len(kinds) > 0 {
		for _, r := range f.Survivors(p) {
			releases = append(releases, heldReleases(r)...)
		}
	}
	return releases
}

func (f *Forecast) findDependents(p *Package) {
	if !f.HasReleases() || len(p.Uninstalled()) == 0 || len(f.Survivors(p)) == 0 {
		return
	}
	kinds, problems := f.uninstalledKinds(p)
	p.Dependents.Problems = problems
	if len(kinds) == 0 {
		return
	}
	for _, r := range f.Survivors(p) {
		for _, release := range f.releasesThatOutlast(r, p) {
			objects, problems := f.storedOrProblem(release)
			p.Dependents.Problems = append(p.Dependents.Problems, problems...)
			used := slices.DeleteFunc(slices.Clone(kinds), func(kind manifest.Kind) bool {
				return !slices.ContainsFunc(objects, func(o manifest.Object) bool { return o.Kind() == kind })
			})
			if len(used) > 0 {
				p.Dependents.Users = append(p.Dependents.Users, KindUser{Package: r.ID(), Release: release, Kinds: used})
			}
		}
	}
}

// uninstalledKinds returns the kinds whose CRDs p's change uninstalls, and the releases of which that cannot be told.
func (f *Forecast) uninstalledKinds(p *Package) (kinds []manifest.Kind, problems []string) {
	for _, release := range p.Uninstalled() {
		objects, more := f.storedOrProblem(release)
		problems = append(problems, more...)
		for _, o := range objects {
			if o.Kind().Name == manifest.CRD.Name && !o.IsKeptOnUninstall() {
				kinds = append(kinds, o.Defines())
			}
		}
	}
	return kinds, problems
}

// storedOrProblem returns the objects in a release's stored manifest, or else one line on why it cannot.
func (f *Forecast) storedOrProblem(release fact.Release) ([]manifest.Object, []string) {
	live := f.Live(release)
	switch {
	case f.ReadLater(live.Forbidden):
		return nil, nil
	case live.Problem != "":
		return nil, []string{fmt.Sprintf("Helm release %s cannot be read: %s", release, live.Problem)}
	}
	objects, err := f.releases[release].objects()
	if err != nil {
		return nil, []string{fmt.Sprintf("the manifest of Helm release %s %v", release, err)}
	}
	return objects, nil
}

// releasesThatOutlast returns the releases of a surviving record that are still there when definer's CRDs go.
//
// The engine makes an update after the deletes, and after what it waits for. So a component that
// an update drops is usually uninstalled too late, and Helm then fails on the kind that is gone.
func (f *Forecast) releasesThatOutlast(r *fact.Record, definer *Package) []fact.Release {
	return slices.DeleteFunc(heldReleases(r), func(release fact.Release) bool {
		return f.Any(func(p *Package) bool {
			o := p.OutcomeOf(release)
			isInTime := p.Removes() || !definer.Removes() && f.WaitsFor(definer, p)
			return p.Record == r && o != nil && o.Action == verdict.Uninstall && isInTime
		})
	})
}
