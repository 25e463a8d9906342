package guard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// redeployVariable is a variable that no package uses. A change to it makes the provider deploy a package again.
const redeployVariable = "TAPGUARD_REDEPLOY"

// unhealthy finds a package whose last deployment did not finish. Zarf writes the
// record anew as it goes, so it then lacks the components after the one that stopped.
func unhealthy(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !f.MustVerify(p) || !p.HasSoundRecord() || p.Record.Finished() {
			continue
		}
		finding := about(p, Warn,
			fmt.Sprintf("the last deployment of package %q, at %s, did not finish: %s", p.ID(), p.Label(), whereStopped(p.Record)),
			"The record ends at that component.")
		orphans := slices.DeleteFunc(p.OutcomesWith(Orphan), isEmptied)
		switch {
		case p.Removes() && len(orphans) > 0:
			finding = orphansReleases(f, p, finding, orphans)
		case p.Removes():
			finding.Detail += " It lists every release that is running, so the delete leaves none behind."
		case p.Fate == change.Updated:
			finding.Detail += " This update deploys it again, and mends the record if it succeeds."
		default:
			finding.Detail += " " + halfDeployed(p)
			finding.Hints = []Hint{redeployHint(p, "mend the cause if there still is one. Then, to deploy the package again")}
		}
		findings = append(findings, finding)
	}
	return findings
}

func whereStopped(r *fact.Record) string {
	var states []string
	for _, c := range r.Unfinished() {
		states = append(states, fmt.Sprintf("component %s is %s", c.Name, c.Status))
	}
	if len(states) == 0 {
		return "it never reached component " + r.Unreached()[0].Name
	}
	return strings.Join(states, ", ")
}

// halfDeployed says what is running, of a package that the plan leaves as it is.
func halfDeployed(p *forecast.Package) string {
	failed := p.Record.Data.Metadata.Version
	if last := p.LastSource.Package; last != nil && last.Metadata.Version != failed {
		return fmt.Sprintf("An upgrade to %s failed, so the components before that one run %[1]s, though the source holds %s. The plan shows no change, and puts nothing back.",
			failed, last.Metadata.Version)
	}
	return "The components before it have what that deployment gave them, and the others do not. The plan shows no change, and puts nothing back."
}

func orphansReleases(f *forecast.Forecast, p *forecast.Package, finding verdict.Finding, orphans []*forecast.Outcome) verdict.Finding {
	releases := make([]Release, len(orphans))
	for i, o := range orphans {
		releases[i] = o.Release
		finding.Effects = append(finding.Effects, releaseEffect(o.Release, "in no record", "orphaned"))
	}
	finding.Severity = blockIf(slices.ContainsFunc(orphans, func(o *forecast.Outcome) bool { return isSeen(f, o) }))
	finding.Detail += fmt.Sprintf(" A delete would leave %s running, and the plan shows no sign of it.", verdict.ReleaseList(releases))
	finding.Hints = append(orphanHints(f, orphans), redeployHint(p, "or mend the cause, and complete the record before the delete. To deploy the package again"))
	return finding
}

// redeployHint shows the smallest change that has the provider deploy a package.
func redeployHint(p *forecast.Package, goal string) Hint {
	last, has := p.Before.Inputs.Variables[redeployVariable]
	count, _ := strconv.Atoi(last.Value) // any other text differs from "1" as well
	entry := fmt.Sprintf("{ name = %q, value = \"%d\" }", redeployVariable, count+1)
	switch {
	case has:
		return Hint{Text: goal + ", change that entry of its vars to this, and apply:", HCL: entry}
	case p.Before.Value.Get("vars").Known != nil:
		return Hint{Text: goal + ", add this entry to its vars, and apply:", HCL: entry}
	}
	return Hint{Text: goal + ", put this in its resource, and apply:", HCL: "vars = [" + entry + "]"}
}
