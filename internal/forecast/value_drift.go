package forecast

import (
	"fmt"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A ValueDrift is where a release's live values differ from those that the last apply gave it.
type ValueDrift struct {
	Release     fact.Release
	Differences []values.Difference
}

// readsLastSource reports whether this run looks at the source that p was last deployed from.
// A refresh does so to find drift. A plan does so for the old side of its preview.
func (f *Forecast) readsLastSource(p *Package) bool {
	forDrift := f.Refreshed && p.stays() && f.IsInScope(p)
	forPreview := p.Redeploys() && (f.Refreshed || !f.Applying)
	return f.ReadsReleases && p.Before.Source.Value != "" && (forDrift || forPreview)
}

func (p *Package) stays() bool { return p.Fate == change.Kept || p.Fate == change.Updated }

// lastIsDeployed reports whether the source in state was read, and still holds the very build that was deployed.
func (f *Forecast) lastIsDeployed(p *Package) bool {
	return p.LastSource.Package != nil && p.LastSource.Files != nil && p.HasSoundRecord() && p.Record.IsBuild(p.LastSource.Package)
}

// lastJob returns the deployment of the source in state, under the arguments in state.
func (p *Package) lastJob() values.Job {
	return values.Job{Inputs: p.Before.Inputs, Components: p.lastComponents()}
}

// lastComponents returns the components of the last source that the arguments in state select.
func (p *Package) lastComponents() []v1alpha1.ZarfComponent {
	return fact.Deploys(p.LastSource.Package, p.Before.Asked())
}

// needsDriftCheck reports whether p's live values can be held to those that its last apply gave. That takes a deployment that finished.
func (f *Forecast) needsDriftCheck(p *Package) bool {
	return f.Refreshed && p.stays() && f.lastIsDeployed(p) && p.Record.Finished()
}

// findValueDrifts finds live values that another writer has changed, such as helm upgrade or a bundle.
func (f *Forecast) findValueDrifts(p *Package) {
	if !f.needsDriftCheck(p) {
		return
	}
	last := f.giveValues(p.LastSource, p.ID(), p.lastJob())
	for _, release := range p.Record.Releases() {
		live := f.Live(release)
		compared := last.compare(release, live)
		if live.Problem != "" && !f.ReadLater(live.Forbidden) {
			compared.problem = "it cannot be read: " + live.Problem
		}
		planned := p.OutcomeOf(release)
		if compared.problem != "" && planned == nil {
			p.Notes = append(p.Notes, fmt.Sprintf("Helm release %s of %s was not checked for drift: %s", release, p.Label(), compared.problem))
		}
		differences := slices.DeleteFunc(compared.differences, func(d values.Difference) bool {
			return ActionOf(d) == verdict.ValueUnknown || keepsLiveValue(planned, d.Path)
		})
		if live.Exists() && len(differences) > 0 {
			p.ValueDrifts = append(p.ValueDrifts, ValueDrift{Release: release, Differences: differences})
		}
	}
}

// keepsLiveValue reports whether a planned upgrade gives a path the value that it has in the cluster.
func keepsLiveValue(planned *Outcome, path []string) bool {
	return planned != nil && planned.Action == verdict.Upgrade &&
		!slices.ContainsFunc(planned.Differences, func(d values.Difference) bool { return slices.Equal(d.Path, path) })
}
