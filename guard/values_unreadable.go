package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// valuesUnreadable finds the releases and files that a preview has to do without.
// They only warn here: where a verdict rests on one, that check blocks.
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
	return findings
}
