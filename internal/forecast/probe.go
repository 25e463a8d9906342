package forecast

import (
	"slices"
	"sync"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// Some questions about a release are answered by rendering it again with other inputs, and looking at what differs.

// probe asks them for each release of a package.
func (f *Forecast) probe(p *Package) {
	var probing sync.WaitGroup
	for _, o := range p.Outcomes {
		if o.Deployment == nil || !o.Deployment.IsKnown() {
			continue
		}
		o.Assumed = append(o.prepared.Assumed(o.Deployment.Rendering.Markers), o.Assumed...)
		probing.Go(func() {
			f.traceSecrets(p, o)
			f.findUnbrought(p, o)
			if f.IsFirstDeployment(p) && !p.HasManaged(o.Release) {
				o.findResets(p)
			}
			if f.InFlight == nil {
				o.findIdleValues()
			}
			if f.ShowsValues {
				o.findValuesInSecrets()
			}
		})
	}
	probing.Wait()
	if f.ShowsValues {
		p.learnSecretData()
	}
}

// maxProbes bounds the renderings that one question about one release takes.
const maxProbes = 24

// culprits returns the suspects for which a test holds. It tests them in halves, so few tests clear many.
// The test must hold for a group if it does for a member. Suspects that are left over when the tests run out count as culprits.
func culprits[T any](suspects []T, holds func([]T) bool) []T {
	var found []T
	tests := 0
	for queue := [][]T{suspects}; len(queue) > 0; queue = queue[1:] {
		group := queue[0]
		tests++
		switch {
		case len(group) == 0 || tests <= maxProbes && !holds(group):
		case len(group) == 1 || tests > maxProbes:
			found = append(found, group...)
		default:
			queue = append(queue, group[:len(group)/2], group[len(group)/2:])
		}
	}
	return found
}

// tryValues renders the release with other values at some paths. A nil value takes the path out.
func (o *Outcome) tryValues(differences []values.Difference, valueOf func(values.Difference) any) ([]manifest.Object, bool) {
	job := o.job.RenderJob
	for _, d := range differences {
		job.Values = manifest.Object(job.Values).With(manifest.PathOf(d.Path...), valueOf(d))
	}
	return o.Deployment.Try(job, secret.Unvaried)
}

// knownDifferences returns the changed values of a chart that can be put back.
func (o *Outcome) knownDifferences() []values.Difference {
	return slices.DeleteFunc(slices.Clone(o.Differences), func(d values.Difference) bool {
		return o.Raw || len(d.Path) == 0 || ActionOf(d) == verdict.ValueUnknown || slices.Contains(d.Path, secret.Hidden)
	})
}
