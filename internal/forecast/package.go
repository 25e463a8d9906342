package forecast

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
)

// A Package is one package's change, with what was read about it and what follows from that.
type Package struct {
	change.Package
	Drifted bool // the refresh found it changed

	Record     *fact.Record // in the Secret that its ID names, if any
	Source     fact.Source  // what the planned source holds
	LastSource fact.Source  // what the source in state holds now, if this run looks

	Components []v1alpha1.ZarfComponent // those of the source that will be deployed
	Claims     []Claim                  // their releases, if the target is known
	Outcomes   []*Outcome               // one for each release that the change touches

	Failures    []string // why Zarf or the provider would refuse its values, in words that quote no value
	ValueDrifts []ValueDrift
	Dependents  Dependents
	Notes       []string // what went unchecked
	Screen      Screen

	// planned makes the deployment's render jobs. last makes those of the arguments in state: from the
	// deployed source if that is at hand, and else from the planned one. It is nil if state has no arguments.
	planned, last *preparations

	holdings []holding // the releases that it has today, if the change can take them away
}

// Target returns the identity that the apply deploys, if that is known.
func (p *Package) Target() (fact.ID, bool) {
	if p.Source.Package == nil || p.After.Namespace.Unknown {
		return fact.ID{}, false
	}
	return fact.ID{Namespace: p.After.Namespace.Value, Name: p.Source.Package.Metadata.Name}, true
}

// Renames reports whether the source holds another package than the deployed one.
func (p *Package) Renames() bool {
	return p.Redeploys() && p.Source.Package != nil && p.Source.Package.Metadata.Name != p.ID().Name
}

// NeedsNoCluster reports whether the source is known never to touch a cluster. Zarf keeps no record of such a package.
func (p *Package) NeedsNoCluster() bool {
	return p.Source.Package != nil && !p.ComponentsUnknown() &&
		!slices.ContainsFunc(p.Components, v1alpha1.ZarfComponent.RequiresCluster)
}

// IdentityFlaw says how the names in state and in the record disagree. It is empty if they agree.
func (p *Package) IdentityFlaw() string {
	id, valid := fact.ParseID(p.Before.ID.Value)
	if !valid {
		return `its id in state is neither "name" nor "namespace:name"`
	}
	if flaw := p.Record.FlawAs(id); flaw != "" {
		return flaw
	}
	if named := (fact.ID{Namespace: p.Before.Namespace.Value, Name: p.Before.Name.Value}); named != id {
		return fmt.Sprintf("its name and namespace in state say %q", named)
	}
	return ""
}

// HasSoundRecord reports whether there is a record to go by.
func (p *Package) HasSoundRecord() bool { return p.Record != nil && p.IdentityFlaw() == "" }

// RemovesComponent reports whether an update removes the named component before it
// deploys. The provider takes the component's definition from the new source.
func (p *Package) RemovesComponent(name string) bool {
	return p.Drops(name) && (p.Source.Package == nil || fact.IsOptional(p.Source.Package, name))
}

// RemovedComponents returns the components that an update hands to Zarf for removal, as the new source defines them.
func (p *Package) RemovedComponents() []v1alpha1.ZarfComponent {
	if p.Fate != change.Updated || p.Source.Package == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Source.Package.Components), func(c v1alpha1.ZarfComponent) bool {
		return !p.RemovesComponent(c.Name) || !fact.RunsHere(c)
	})
}

// RemovalReadsRecord reports whether Zarf looks the package up when an update
// removes components. It does not if none of them needs a cluster.
func (p *Package) RemovalReadsRecord() bool {
	return p.Source.Package == nil || slices.ContainsFunc(p.RemovedComponents(), v1alpha1.ZarfComponent.RequiresCluster)
}

// UndeclaredVariables returns the names of the given variables that the source's definition does not have.
func (p *Package) UndeclaredVariables() []string {
	given := slices.Sorted(maps.Keys(p.After.Inputs.Variables))
	return slices.DeleteFunc(given, func(name string) bool { return fact.Declares(p.Source.Package, name) })
}

// IsFirstDeployment reports whether p is deployed for the first time from this state, over whatever is running.
// It is not if the provider would refuse it, if it would deploy another package, or if the package has never run.
func (f *Forecast) IsFirstDeployment(p *Package) bool {
	id, known := p.Target()
	if !known || !f.HasReleases() || !f.DeploysToExistingCluster(p) || p.Renames() {
		return false
	}
	if p.Fate == change.Updated {
		return p.JustImported() && !f.NeverFinished(p)
	}
	r := f.Records[id.Secret()]
	return r == nil || r == p.Record && p.Fate == change.DeletedFirst
}

// NeverFinished reports whether p's package is known never to have finished a deployment.
func (f *Forecast) NeverFinished(p *Package) bool {
	if !p.HasSoundRecord() || p.Record.Finished() {
		return false
	}
	// After several tries, some release has as many revisions as any other, and none of them was deployed.
	most, mostFailed := 0, 0
	for _, c := range ClaimsOf(p.Record.Data.Components, p.ID()) {
		live := f.Live(c.Release)
		most = max(most, live.Revision)
		if live.Exists() && !live.Deployed {
			mostFailed = max(mostFailed, live.Revision)
		}
	}
	return p.Record.IsFirst() || mostFailed > 1 && mostFailed == most
}
