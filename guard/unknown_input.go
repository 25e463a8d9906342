package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// unknownInput finds a variable or an override that nothing in the package takes. The provider passes over both.
func unknownInput(f *facts) []Finding {
	const detail = "The provider passes over it, and deploys the package's defaults."
	var findings []Finding
	for _, p := range f.packages {
		pkg := p.source.Package
		if pkg == nil || !f.current(p) || p.renames() {
			continue
		}
		for _, name := range p.undeclaredVariables() {
			if !p.source.Takes(name) {
				findings = append(findings, p.finding(Warn,
					fmt.Sprintf("%s sets variable %s, which package %q neither declares nor uses", p.label(), name, pkg.Metadata.Name),
					detail, nearestHint(name, declaredVariables(pkg))...))
			}
		}
		overrides := readOverrides(p.planned().get("component")).byChart
		for _, c := range pkg.Components {
			charts := chartNames(c)
			var strays []string
			for name := range overrides {
				if name.component == c.Name && !slices.Contains(charts, name.chart) {
					strays = append(strays, name.chart)
				}
			}
			for _, name := range slices.Sorted(slices.Values(strays)) {
				findings = append(findings, p.finding(Warn,
					fmt.Sprintf("%s overrides chart %s, which component %s does not have", p.label(), name, c.Name),
					detail, nearestHint(name, charts)...))
			}
		}
	}
	return findings
}

func chartNames(c v1alpha1.ZarfComponent) []string {
	names := make([]string, len(c.Charts))
	for i, chart := range c.Charts {
		names[i] = chart.Name
	}
	return names
}

// nearestHint names the candidate that is spelt most like name, if there is any.
func nearestHint(name string, candidates []string) []Hint {
	if len(candidates) == 0 {
		return nil
	}
	distance := func(candidate string) int {
		return levenshtein.Distance(strings.ToLower(name), strings.ToLower(candidate), nil)
	}
	nearest := slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) })
	return []Hint{{Text: "the nearest name is " + nearest}}
}
