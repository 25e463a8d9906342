package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/change"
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
	provider Provider
	moves    []move // what a handover's script does first, and the cluster does not show yet
}

func (t *translator) importInto(d *deployment) trial {
	cluster := fact.Cluster{UID: t.Cluster.UID, Records: t.Cluster.Records, Reached: true, Listed: true}
	return trial{imports: true, id: d.id, cluster: cluster, source: d.holds, releases: d.live, provider: t.Provider}
}

// A trialResult is what the guards make of a resource.
type trialResult struct {
	changes []string // what its first apply would change, or be refused for, and that the user can mend
	doubts  []string // what cannot be told beforehand
	effects []effect // only a trial with objects has them
}

// noWorseThan reports whether the other result has all that this one has to say.
func (v trialResult) noWorseThan(other trialResult) bool {
	others := slices.Concat(other.changes, other.doubts)
	return !slices.ContainsFunc(slices.Concat(v.changes, v.doubts), func(line string) bool { return !slices.Contains(others, line) })
}

// judge compares values alone. That is quick, and enough to choose between two ways to write a resource.
func (t trial) judge(r *resource) (trialResult, error) {
	draft, err := t.draft(r, forecast.Request{})
	if err != nil {
		return trialResult{}, err
	}
	return resultOf(r, guard.Judge(draft.Finish())), nil
}

// judgeObjects also renders each release, and compares its objects with the cluster's.
func (t trial) judgeObjects(ctx context.Context, r *resource, in Input) (trialResult, error) {
	draft, err := t.draft(r, forecast.Request{
		ReadsObjects:    true,
		Policy:          verdict.Policy{NoDryRun: in.NoDryRun},
		ForcesConflicts: map[string]bool{r.address(): t.provider.ForcesConflicts},
	})
	if err != nil {
		return trialResult{}, err
	}
	f := in.Reader.Finish(ctx, draft)
	judged := guard.Judge(f)
	judged.Findings = slices.DeleteFunc(judged.Findings, t.isMendedByMove)

	result := resultOf(r, judged)
	result.doubts = append(result.doubts, judged.Notes...)
	for _, release := range judged.Previews[0].Releases {
		result.effects = append(result.effects, effectsOf(release)...)
	}
	for step := range f.EachStep() {
		result.effects = append(result.effects, undoneEdits(step)...)
		result.changes = append(result.changes, changedByVariables(step)...)
	}
	return result, nil
}

// isMendedByMove reports whether a finding says only that an object still belongs to the release that it is moved from.
func (t trial) isMendedByMove(finding verdict.Finding) bool {
	isFound := func(o object) bool {
		return o.Name == finding.ObjectKey.Name && strings.HasPrefix(o.Type, finding.ObjectKey.Kind.Name+".")
	}
	isMoved := slices.ContainsFunc(t.moves, func(m move) bool { return slices.ContainsFunc(m.Objects, isFound) })
	return isMoved && finding.Check == "object-conflict" && finding.Severity == verdict.Warn
}

// draft reads the resource back from its HCL, so the guards judge what is written and not what was meant.
func (t trial) draft(r *resource, request forecast.Request) (*forecast.Draft, error) {
	arguments, err := readBack(r)
	if err != nil {
		return nil, fmt.Errorf("the block for %s cannot be read back: %w", t.id, err)
	}
	planned := change.Package{Address: r.address(), Creates: true, After: change.ArgumentsOf(arguments)}
	if t.imports {
		planned.Creates, planned.Fate, planned.Importing, planned.Before = false, change.Updated, true, change.Imported(t.id)
	}
	request.Changes.Packages = []change.Package{planned}
	request.Provider = t.provider.Row
	request.ReadsReleases = true

	draft := forecast.Begin(request)
	draft.AddSources(map[string]fact.Source{r.address(): t.source})
	draft.AddCluster(t.cluster, nil)
	draft.AddReleases(t.releases)
	return draft, nil
}

func resultOf(r *resource, judged verdict.Verdict) trialResult {
	var result trialResult
	for _, release := range judged.Previews[0].Releases {
		result.addRelease(r.address(), release)
	}
	for _, finding := range judged.Findings {
		result.addFinding(finding)
	}
	return result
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
	// Rendering settles all values but those that an action sets, which it takes to stay as they are.
	if isForeseen(release) {
		unknown = release.Assumed
	}
	if len(changed) > 0 {
		v.changes = append(v.changes, fmt.Sprintf("%s would still change release %s: %s", address, release.Release, strings.Join(changed, ", ")))
	}
	if len(unknown) > 0 {
		v.doubts = append(v.doubts, fmt.Sprintf("%s: only the apply can tell these values of release %s: %s", address, release.Release, strings.Join(unknown, ", ")))
	}
}

func (v *trialResult) addFinding(finding verdict.Finding) {
	line := fmt.Sprintf("%s [%s]", finding.Summary, finding.Check)
	switch {
	case isToldElsewhere(finding):
	case finding.Severity == verdict.Block, finding.Check == "drift": // here drift is an edit by hand that the apply would undo
		v.changes = append(v.changes, line)
	default:
		v.doubts = append(v.doubts, line)
	}
}

// isToldElsewhere reports whether the changed values, the effects or the translator's warnings cover a finding already.
func isToldElsewhere(finding verdict.Finding) bool {
	isAboutValues := finding.Check == "values-reset" && finding.Object == ""
	return isAboutValues || finding.Check == "other-build" || finding.Check == "secret-regenerated"
}
