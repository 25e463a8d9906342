package forecast

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/values"
)

// preparations make the render jobs of one deployment of a package, as it is and with its secrets varied.
type preparations struct {
	source   fact.Source
	id       fact.ID
	claims   []Claim
	agent    bool // the cluster has Zarf's agent
	unknown  bool // some argument is not known until apply
	prepared map[secret.Variation]func() []values.Prepared
}

func (f *Forecast) preparations(source fact.Source, id fact.ID, job values.Job, p *Package, zarf fact.ZarfState) *preparations {
	all := &preparations{source: source, id: id, claims: ClaimsOf(job.Components, id), agent: zarf.Agent, unknown: job.HasUnknown()}
	all.prepared = map[secret.Variation]func() []values.Prepared{}
	for _, variation := range []secret.Variation{secret.Unvaried, secret.Texts, secret.Switches, secret.Omitted} {
		all.prepared[variation] = sync.OnceValue(func() []values.Prepared {
			if problem := whyNoFiles(source); problem != "" {
				return slices.Repeat([]values.Prepared{{Problem: problem}}, len(all.claims))
			}
			assumptions := values.Assumptions{Zarf: zarf, LastVariables: p.Before.SetVariables, Variation: variation, IsSecretKey: p.Screen.isSecretKey}
			return values.Prepare(f.withFiles(job, source), assumptions)
		})
	}
	return all
}

// indexOf returns the last claim on a release, or -1.
func (all *preparations) indexOf(release fact.Release) int {
	for i, c := range slices.Backward(all.claims) {
		if c.Release == release {
			return i
		}
	}
	return -1
}

func (all *preparations) of(release fact.Release, variation secret.Variation) values.Prepared {
	return all.prepared[variation]()[all.indexOf(release)]
}

// job returns the job that deploys a release over a live one, which need not exist. It also returns the values that are assumed to stay.
func (all *preparations) job(release fact.Release, variation secret.Variation, live fact.LiveRelease) (rollout.Job, []string, rollout.Gap) {
	if all == nil || all.indexOf(release) < 0 {
		return rollout.Job{}, nil, rollout.Gap{Kind: rollout.Reported, Reason: "the package has no such release"}
	}
	claim, prepared := all.claims[all.indexOf(release)], all.of(release, variation)
	if gap := all.gapOf(prepared); gap.Kind != rollout.NoGap {
		return rollout.Job{}, nil, gap
	}
	given, paths, ok := prepared.Values(live.Values)
	if !ok {
		return rollout.Job{}, nil, rollout.Gap{Kind: rollout.NotYet, Reason: "an action sets a value that has no live one"}
	}
	var assumed []string
	for _, path := range paths {
		assumed = append(assumed, strings.Join(path, "."))
	}

	job := rollout.Job{Knows: prepared.Knows, RenderJob: fact.RenderJob{
		Release:           release,
		Revision:          live.Revision + 1,
		Values:            given,
		Markers:           prepared.Markers,
		Package:           all.id.Name,
		NamespaceOverride: all.id.Namespace,
		IgnoreAgent:       all.agent && all.source.Package.Metadata.YOLO,
	}}
	if claim.IsRaw() {
		job.Raw, job.RawChart = prepared.Files, fact.RawChartName(all.id.Name, claim.Component, claim.Manifest.Name)
		return job, nil, rollout.Gap{}
	}
	archive, err := fileText(all.source.Files, values.ChartFile(claim.Component, *claim.Chart))
	if err != nil {
		return rollout.Job{}, nil, rollout.Gap{Kind: rollout.Unrendered, Reason: fmt.Sprintf("chart %s %v", claim.Chart.Name, err)}
	}
	job.Chart, job.SkipSchema = archive, !claim.Chart.ShouldRunSchemaValidation()
	return job, assumed, rollout.Gap{}
}

func (all *preparations) gapOf(prepared values.Prepared) rollout.Gap {
	switch {
	case prepared.Problem != "":
		return rollout.Gap{Kind: rollout.Unrendered, Reason: prepared.Problem}
	case prepared.Unknown && all.unknown:
		return rollout.Gap{Kind: rollout.NotYet, Reason: "an argument is not known until apply"}
	case prepared.Unknown:
		return rollout.Gap{Kind: rollout.NotYet, Reason: "its files use something that only the deployment knows"}
	}
	return rollout.Gap{}
}
