package forecast

import (
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A release can move from one package, the giver, to another, the heir.

// settleAcrossPackages corrects the outcomes for what the other packages do. A release is installed
// afresh if another package uninstalls it, and is no orphan if another one keeps it or takes it over.
func (f *Forecast) settleAcrossPackages() {
	uninstalled := map[fact.Release]bool{}
	for _, p := range f.Packages {
		for _, o := range p.OutcomesWith(verdict.Uninstall) {
			uninstalled[o.Release] = true
		}
	}
	for _, p := range f.Packages {
		for _, o := range p.OutcomesWith(verdict.Upgrade) {
			if uninstalled[o.Release] {
				o.Action = verdict.Install
			}
		}
		p.Outcomes = slices.DeleteFunc(p.Outcomes, func(o *Outcome) bool { return o.Action == verdict.Orphan && f.hasHeir(p, o.Release) })
	}
}

// hasHeir reports whether another package has a release once p has given it up.
func (f *Forecast) hasHeir(p *Package, release fact.Release) bool {
	for _, r := range f.Survivors(p) {
		if slices.Contains(r.Releases(), release) {
			return true
		}
	}
	return f.Any(func(heir *Package) bool { return heir != p && heir.ClaimsRelease(release) && f.takeTurns(p, heir) })
}

// WaitsFor reports whether the engine is known to hold p's change back until another's is made.
func (f *Forecast) WaitsFor(p, other *Package) bool {
	return f.Changes.Order.Waits(p.Address, other.Address) == change.Waits
}

// takeTurns reports whether two changes are known not to be made at the same time.
func (f *Forecast) takeTurns(a, b *Package) bool { return f.WaitsFor(a, b) || f.WaitsFor(b, a) }

// GiverOf returns the update that takes a claimed release out of its record, or nil if the plan has none.
func (f *Forecast) GiverOf(r *fact.Record, c Claim) *Package {
	i := slices.IndexFunc(f.Packages, func(p *Package) bool { return p.Record == r && p.Fate == change.Updated })
	if i < 0 {
		return nil
	}
	giver, release := f.Packages[i], c.Under(r.Name)
	if _, known := giver.Target(); !known || giver.ComponentsUnknown() || giver.ClaimsRelease(release) {
		return nil
	}
	// Zarf writes the record anew at the first component that needs a cluster, and keeps that component's old releases in it.
	first := slices.IndexFunc(giver.Components, v1alpha1.ZarfComponent.RequiresCluster)
	stillListed := first >= 0 && slices.Contains(r.ReleasesOf(giver.Components[first].Name), release)
	// Raw manifests that are left running are in the way, since the heir has them in a release of another name.
	if slices.Contains(giver.Uninstalled(), release) || release == c.Release && !stillListed {
		return giver
	}
	return nil
}

// HandsOver reports whether a record's package gives a release up in time for an heir's claim on it.
func (f *Forecast) HandsOver(r *fact.Record, heir *Package, c Claim) bool {
	giver := f.GiverOf(r, c)
	switch {
	case giver == nil:
		return false
	case slices.Contains(giver.Uninstalled(), c.Under(r.Name)):
		return f.WaitsFor(heir, giver)
	}
	return f.takeTurns(giver, heir)
}
