package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// valuesUnreadable finds the releases and files that a preview has to do without.
// Those only warn here: where a verdict rests on one, that check blocks.
func valuesUnreadable(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		var problems []string
		releases := map[string][]Release{}
		for _, o := range p.Outcomes {
			problem := o.Unreadable
			if o.Live.Problem != "" && f.HasReleases() && !f.ReadLater(o.Live.Forbidden) {
				problem = o.Problem()
			}
			if problem == "" || o.Fails && o.Live.Problem == "" || f.IsFirstDeployment(p) && cannotCompare(f, o) {
				continue
			}
			if releases[problem] == nil {
				problems = append(problems, problem)
			}
			releases[problem] = append(releases[problem], o.Release)
		}
		for _, problem := range problems {
			findings = append(findings, about(p, Warn,
				fmt.Sprintf("what %s does to the values of %s is unknown: %s", p.Label(), verdict.ReleaseList(releases[problem]), problem), ""))
		}
	}
	return append(findings, unrendered(f)...)
}

// unrendered finds the releases that cannot be rendered. That blocks if the release holds data, which the change could delete unseen.
// This check has no waiver of its own, so one of data-loss for the whole resource lifts the block.
func unrendered(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for s := range f.EachStep() {
		if s.Gap.Kind != rollout.Unrendered {
			continue
		}
		p := s.Package
		finding := about(p, Warn, fmt.Sprintf("what %s does to the objects of %s is unknown: %s", p.Label(), releaseOf(s), s.Gap.Reason), "")
		held := heldData(f, s)
		if len(held) > 0 {
			finding.Detail = fmt.Sprintf("The release has %s, and there is no telling whether the change deletes that.", verdict.Few(held))
			finding.Hints = []Hint{{Text: "mend the chart or the file, so that it can be rendered"}}
			loss := waive(f, verdict.Finding{Check: "data-loss", Severity: Block, Address: p.Address})
			finding.Severity, finding.Hints = blockIf(loss.Severity == Block), append(finding.Hints, loss.Hints...)
		}
		// A values file that cannot be read has been reported above.
		if finding.Severity == Block || s.Outcome.Unreadable == "" {
			findings = append(findings, finding)
		}
	}
	return findings
}

// heldData names the objects of a step's stored manifest that data-loss protects.
func heldData(f *forecast.Forecast, s forecast.Step) []string {
	var names []string
	for _, o := range s.Stored {
		if mayHoldData(f, o) {
			names = append(names, s.Outcome.Screen.OtherKey(o.Key()).String())
		}
	}
	return names
}
