package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// unknownInput finds a variable or an override that nothing in the package takes. The provider passes over both.
func unknownInput(f *forecast.Forecast) []verdict.Finding {
	const detail = "The provider passes over it, and deploys the package's defaults."
	var findings []verdict.Finding
	for _, p := range f.Packages {
		pkg := p.Source.Package
		if pkg == nil || !f.IsJudged(p) || p.Renames() {
			continue
		}
		for _, name := range p.UndeclaredVariables() {
			if name != redeployVariable && !p.Source.Takes(name) {
				findings = append(findings, about(p, Warn,
					fmt.Sprintf("%s sets variable %s, which package %q neither declares nor uses", p.Label(), name, pkg.Metadata.Name),
					detail, nearestHint(name, fact.DeclaredVariables(pkg))...))
			}
		}
		overrides := p.After.Inputs.Overrides
		for _, c := range pkg.Components {
			charts := chartNames(c)
			var strays []string
			for name := range overrides {
				if name.Component == c.Name && !slices.Contains(charts, name.Name) {
					strays = append(strays, name.Name)
				}
			}
			for _, name := range slices.Sorted(slices.Values(strays)) {
				findings = append(findings, about(p, Warn,
					fmt.Sprintf("%s overrides chart %s, which component %s does not have", p.Label(), name, c.Name),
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
