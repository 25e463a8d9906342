package guard

import (
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// unhealthy finds a package whose last deployment did not finish. Zarf writes the
// record anew as it goes, so it then lacks the components after the one that stopped.
func unhealthy(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !f.MustVerify(p) || !p.HasSoundRecord() || len(p.Record.Unfinished()) == 0 {
			continue
		}
		states := make([]string, len(p.Record.Unfinished()))
		for i, c := range p.Record.Unfinished() {
			states[i] = fmt.Sprintf("component %s is %s", c.Name, c.Status)
		}
		finding := about(p, blockIf(p.Removes()),
			fmt.Sprintf("the last deployment of package %q, at %s, did not finish: %s", p.ID(), p.Label(), strings.Join(states, ", ")),
			"The record ends at that component. A delete would leave the releases of the later ones running, and the plan shows no sign of it.",
			Hint{Text: "mend the cause, and deploy the package again: any change to the resource but one to timeouts does that"})
		if p.Fate == change.Updated {
			finding.Detail = "The record ends at that component. This update deploys it again, and mends the record if it succeeds."
			finding.Hints = nil
		}
		for _, o := range p.Outcomes {
			if o.Action == Orphan && p.Removes() {
				finding.Effects = append(finding.Effects, releaseEffect(o.Release, "in no record", "orphaned"))
			}
		}
		findings = append(findings, finding)
	}
	return findings
}
