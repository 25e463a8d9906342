package guard

import (
	"cmp"
	"slices"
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

func (r *Record) version() string { return shownVersion(r.Data.Metadata.Version) }

func (p *instance) sourceVersion() string { return shownVersion(p.source.Package.Metadata.Version) }

// removal lays out what removing a record's package does.
func removal(r *Record) []Effect {
	if r == nil || r.Flaw() != "" {
		return nil
	}
	effects := []Effect{recordEffect(r.ID(), r.version(), "removed")}
	for _, release := range r.Releases() {
		effects = append(effects, releaseEffect(release, r.ID().String(), "uninstalled"))
	}
	return effects
}

// claimOn returns the claim that deploys what a release of the named package holds.
func (p *instance) claimOn(release Release, packageName string) (claim, bool) {
	i := slices.IndexFunc(p.claims, func(c claim) bool { return c.under(packageName) == release })
	if i < 0 {
		return claim{}, false
	}
	return p.claims[i], true
}
