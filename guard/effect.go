package guard

import (
	"cmp"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
)

const nothing = "none"

func recordEffect(id ID, before, after string) Effect {
	return Effect{Kind: "record", Name: id.String(), Before: before, After: after}
}

func releaseEffect(release Release, before, after string) Effect {
	return Effect{Kind: "release", Name: release.String(), Before: before, After: after}
}

// shownVersion fills a table cell for a package, which need not have a version.
func shownVersion(version string) string { return cmp.Or(version, "deployed") }

func recordVersion(r *fact.Record) string { return shownVersion(r.Data.Metadata.Version) }

func sourceVersion(p *forecast.Package) string {
	return shownVersion(p.Source.Package.Metadata.Version)
}

// removal lays out what removing a record's package does.
func removal(r *fact.Record) []Effect {
	if r == nil || r.Flaw() != "" {
		return nil
	}
	effects := []Effect{recordEffect(r.ID(), recordVersion(r), "removed")}
	for _, release := range r.Releases() {
		effects = append(effects, releaseEffect(release, r.ID().String(), "uninstalled"))
	}
	return effects
}

// claimOn returns the claim that deploys what a release of the named package holds.
func claimOn(p *forecast.Package, release Release, packageName string) (forecast.Claim, bool) {
	i := slices.IndexFunc(p.Claims, func(c forecast.Claim) bool { return c.Under(packageName) == release })
	if i < 0 {
		return forecast.Claim{}, false
	}
	return p.Claims[i], true
}
