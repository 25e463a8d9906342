package guard

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// providerVersion finds providers outside their constraint. A constraint on a
// provider that is not in use holds, so that one policy can serve many configurations.
func providerVersion(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, c := range f.Policy.Providers {
		matches := func(address string) bool { return change.ProviderMatches(c.Provider, address) }
		used := slices.DeleteFunc(slices.Sorted(maps.Keys(f.Versions)), func(address string) bool { return !matches(address) })
		if len(used) == 0 && slices.ContainsFunc(f.Changes.Providers, matches) {
			used = []string{c.Provider}
		}
		for _, address := range used {
			switch version := f.Versions[address]; {
			case version == nil:
				findings = append(findings, verdict.Finding{
					Severity: Block,
					Summary:  fmt.Sprintf("the version of provider %s is unknown, and the guard requires %q", address, c.Version),
					Detail:   "No lock file vouches for the program that runs, as under dev_overrides or TF_REATTACH_PROVIDERS. Plan JSON has versions only if tf show -json wrote it.",
					Hints:    []Hint{{Text: "plan with a provider that tf init installed"}},
					At:       c.At,
				})
			case !verdict.Meets(*version, c):
				findings = append(findings, verdict.Finding{
					Severity: Block,
					Summary:  fmt.Sprintf("provider %s is at version %s, and the guard requires %q", address, *version, c.Version),
					Hints:    []Hint{{Text: "require a version within the constraint in required_providers, then install it:", Shell: "tf init -upgrade"}},
					At:       c.At,
				})
			}
		}
	}
	return findings
}
