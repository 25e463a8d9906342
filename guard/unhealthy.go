package guard

import (
	"fmt"
	"strings"
)

// unhealthy finds a package whose last deployment did not finish. Zarf writes the
// record anew as it goes, so it then lacks the components after the one that stopped.
func unhealthy(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if !f.verifies(p) || !p.sound() || len(p.record.Unfinished) == 0 {
			continue
		}
		states := make([]string, len(p.record.Unfinished))
		for i, c := range p.record.Unfinished {
			states[i] = fmt.Sprintf("component %s is %s", c.Name, c.Status)
		}
		finding := p.finding(blockIf(p.removes()),
			fmt.Sprintf("the last deployment of package %q, at %s, did not finish: %s", p.id(), p.label(), strings.Join(states, ", ")),
			"The record ends at that component. A delete would leave the releases of the later ones running, and the plan shows no sign of it.",
			Hint{Text: "mend the cause, and deploy the package again: any change to the resource but one to timeouts does that"})
		if p.fate == updated {
			finding.Detail = "The record ends at that component. This update deploys it again, and mends the record if it succeeds."
			finding.Hints = nil
		}
		for _, o := range p.outcomes {
			if o.action == Orphan && p.removes() {
				finding.Effects = append(finding.Effects, releaseEffect(o.Release, "in no record", "orphaned"))
			}
		}
		findings = append(findings, finding)
	}
	return findings
}
