package guard

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/apparentlymart/go-versions/versions"
)

// providerVersion finds providers outside their constraint. A constraint on a
// provider that is not in use holds, so that one policy can serve many configurations.
func providerVersion(f *facts) []Finding {
	var findings []Finding
	for _, c := range f.Policy.Providers {
		matches := func(address string) bool { return providerMatches(c.Provider, address) }
		used := slices.DeleteFunc(slices.Sorted(maps.Keys(f.Versions)), func(address string) bool { return !matches(address) })
		if len(used) == 0 && f.configures(matches) {
			used = []string{c.Provider}
		}
		for _, address := range used {
			switch version := f.Versions[address]; {
			case version == nil:
				findings = append(findings, Finding{
					Severity: Block,
					Summary:  fmt.Sprintf("the version of provider %s is unknown, and the guard requires %q", address, c.Version),
					Detail:   "No lock file vouches for the program that runs, as under dev_overrides or TF_REATTACH_PROVIDERS. Plan JSON has versions only if tf show -json wrote it.",
					Hints:    []Hint{{Text: "plan with a provider that tf init installed"}},
					At:       c.At,
				})
			case !c.allows(*version):
				findings = append(findings, Finding{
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

// allows decides as the engines do: a pre-release matches only where it is named exactly.
func (c Constraint) allows(version string) bool {
	if !c.Valid() || overflows.MatchString(version) {
		return false
	}
	allowed, _ := versions.MeetingConstraintsStringRuby(c.Version) // Valid has parsed it
	v, err := versions.ParseVersion(version)
	return err == nil && allowed.Has(v)
}

// overflows matches a number on which the parser would panic.
var overflows = regexp.MustCompile(`\d{20}`)

// Valid reports whether Version is in the engines' syntax. If it is not, no version meets it.
func (c Constraint) Valid() bool {
	if overflows.MatchString(c.Version) {
		return false
	}
	_, err := versions.MeetingConstraintsStringRuby(c.Version)
	return err == nil
}
