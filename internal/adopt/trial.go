package adopt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/compat"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A trial is the cluster as a resource's first apply will find it.
type trial struct {
	imports  bool // the package's record is there to be imported; otherwise the resource is created
	id       fact.ID
	cluster  fact.Cluster
	source   fact.Source
	releases map[fact.Release]fact.LiveRelease
	provider compat.Row
}

func (t *translator) importInto(d *deployment) trial {
	cluster := fact.Cluster{UID: t.Cluster.UID, Records: t.Cluster.Records, Reached: true, Listed: true}
	return trial{imports: true, id: d.id, cluster: cluster, source: d.holds, releases: d.live, provider: t.Provider}
}

// A trialResult is what the guards make of a resource.
type trialResult struct {
	changes []string // what its first apply would change, or be refused for
	doubts  []string // what cannot be told beforehand
}

// noWorseThan reports whether the other verdict has all that this one has to say.
func (v trialResult) noWorseThan(other trialResult) bool {
	others := slices.Concat(other.changes, other.doubts)
	return !slices.ContainsFunc(slices.Concat(v.changes, v.doubts), func(line string) bool { return !slices.Contains(others, line) })
}

// judge reads the resource back from its HCL, so the verdict is on what is written and not on what was meant.
func (t trial) judge(r *resource) (trialResult, error) {
	arguments, err := readBack(r)
	if err != nil {
		return trialResult{}, fmt.Errorf("the block for %s cannot be read back: %w", t.id, err)
	}
	planned := change.Package{Address: r.address(), Creates: true, After: change.ArgumentsOf(arguments)}
	if t.imports {
		planned.Creates, planned.Fate, planned.Importing, planned.Before = false, change.Updated, true, change.Imported(t.id)
	}
	draft := forecast.Begin(forecast.Request{Changes: change.Set{Packages: []change.Package{planned}}, Provider: t.provider, ReadsReleases: true})
	draft.AddSources(map[string]fact.Source{r.address(): t.source})
	draft.AddCluster(t.cluster, nil)
	draft.AddReleases(t.releases)
	result := guard.Judge(draft.Finish())

	var v trialResult
	for _, c := range result.Previews {
		for _, release := range c.Releases {
			v.addRelease(r.address(), release)
		}
	}
	for _, finding := range result.Findings {
		v.addFinding(finding)
	}
	return v, nil
}

func (v *trialResult) addRelease(address string, release verdict.ReleaseChange) {
	if release.Problem != "" {
		v.doubts = append(v.doubts, fmt.Sprintf("%s: the values of release %s were not compared: %s", address, release.Release, release.Problem))
	}
	if release.Action == verdict.Install {
		v.changes = append(v.changes, fmt.Sprintf("%s would install release %s, which the cluster does not have", address, release.Release))
		return
	}
	var changed, unknown []string
	for _, value := range release.Values {
		if value.Action == verdict.ValueUnknown {
			unknown = append(unknown, value.Path)
		} else {
			changed = append(changed, fmt.Sprintf("%s %s", value.Action, value.Path))
		}
	}
	if len(changed) > 0 {
		v.changes = append(v.changes, fmt.Sprintf("%s would still change release %s: %s", address, release.Release, strings.Join(changed, ", ")))
	}
	if len(unknown) > 0 {
		v.doubts = append(v.doubts, fmt.Sprintf("%s: only the apply can tell these values of release %s: %s", address, release.Release, strings.Join(unknown, ", ")))
	}
}

// toldElsewhere are the checks whose findings the changes and the translator's warnings already cover.
var toldElsewhere = []string{"values-reset", "other-build", "drift"}

func (v *trialResult) addFinding(finding verdict.Finding) {
	if slices.Contains(toldElsewhere, finding.Check) {
		return
	}
	line := fmt.Sprintf("%s [%s]", finding.Summary, finding.Check)
	if finding.Severity == verdict.Block {
		v.changes = append(v.changes, line)
	} else {
		v.doubts = append(v.doubts, line)
	}
}
