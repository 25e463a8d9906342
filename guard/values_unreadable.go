package guard

import (
	"fmt"
	"slices"
	"strings"
)

// valuesUnreadable finds the releases and files that a preview has to do without.
// They only warn here: where a verdict rests on one, that check blocks.
func valuesUnreadable(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		var problems []string
		releases := map[string][]Release{}
		for _, o := range p.outcomes {
			problem := o.unreadable
			if o.live.Problem != "" && f.readsReleases() && !f.excused(o.live) {
				problem = o.problem()
			}
			fails := slices.ContainsFunc(p.rendering.Failures, func(failure string) bool { return strings.HasSuffix(failure, problem) })
			if problem == "" || fails || f.adopts(p) && f.cannotCompare(o) {
				continue
			}
			if releases[problem] == nil {
				problems = append(problems, problem)
			}
			releases[problem] = append(releases[problem], o.Release)
		}
		for _, problem := range problems {
			findings = append(findings, p.finding(Warn,
				fmt.Sprintf("what %s does to the values of %s is unknown: %s", p.label(), releaseList(releases[problem]), problem), ""))
		}
	}
	return findings
}
