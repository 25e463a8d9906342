package forecast

import (
	"cmp"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/fact"
)

// A Claim is a release that a deployment will install or upgrade. It has either a Chart or a Manifest.
type Claim struct {
	fact.Release
	Component string
	Chart     *v1alpha1.ZarfChart
	Manifest  *v1alpha1.ZarfManifest
}

// IsRaw reports whether the release holds raw manifests, and not a chart.
func (c Claim) IsRaw() bool { return c.Manifest != nil }

// Under returns the release that holds the same objects when the package is
// deployed by another name. Only the releases of raw manifests depend on that name.
func (c Claim) Under(packageName string) fact.Release {
	if !c.IsRaw() {
		return c.Release
	}
	return fact.NewRelease(c.Namespace, fact.RawReleaseName(packageName, c.Component, c.Manifest.Name))
}

// ClaimsOf returns the releases that deploying the components as id installs, in Zarf's order.
func ClaimsOf(components []v1alpha1.ZarfComponent, id fact.ID) []Claim {
	var claims []Claim
	for _, component := range components {
		for i, chart := range component.Charts {
			release := fact.NewRelease(cmp.Or(id.Namespace, chart.Namespace), cmp.Or(chart.ReleaseName, chart.Name))
			claims = append(claims, Claim{Release: release, Component: component.Name, Chart: &component.Charts[i]})
		}
		for i, manifest := range component.Manifests {
			release := fact.NewRelease(cmp.Or(id.Namespace, manifest.Namespace), fact.RawReleaseName(id.Name, component.Name, manifest.Name))
			claims = append(claims, Claim{Release: release, Component: component.Name, Manifest: &component.Manifests[i]})
		}
	}
	return claims
}

// ClaimsRelease reports whether p's deployment installs or upgrades a release.
func (p *Package) ClaimsRelease(release fact.Release) bool {
	return slices.ContainsFunc(p.Claims, func(c Claim) bool { return c.Release == release })
}

// A holding is a release that a deployed package has.
type holding struct {
	fact.Release
	component string
	listed    bool // in the record, so that Zarf can uninstall it
}

// HasManaged reports whether a release was last deployed from this state. One can outlive a replacement's delete, if a failure has cut the record short.
func (p *Package) HasManaged(release fact.Release) bool {
	return !p.JustImported() && slices.ContainsFunc(p.holdings, func(h holding) bool { return h.Release == release })
}

// holdingsOf returns a record's releases. A deployment that failed has cut the record
// short, so then they include the releases of the components that it did not reach.
func holdingsOf(r *fact.Record) []holding {
	var all []holding
	for _, c := range r.DeployedComponents {
		for _, release := range r.ReleasesOf(c.Name) {
			all = append(all, holding{Release: release, component: c.Name, listed: true})
		}
	}
	if r.Finished() {
		return all
	}
	for _, c := range ClaimsOf(r.Data.Components, r.ID()) {
		if !slices.ContainsFunc(all, func(h holding) bool { return h.Release == c.Release }) {
			all = append(all, holding{Release: c.Release, component: c.Component})
		}
	}
	return all
}

// heldReleases returns each release of [holdingsOf] once.
func heldReleases(r *fact.Record) []fact.Release {
	var releases []fact.Release
	for _, h := range holdingsOf(r) {
		if !slices.Contains(releases, h.Release) {
			releases = append(releases, h.Release)
		}
	}
	return releases
}

// manifestOf returns the name of the raw manifest that a release holds, or "".
func (p *Package) manifestOf(release fact.Release) string {
	claims := p.Claims
	if p.Record != nil && !p.ClaimsRelease(release) {
		claims = ClaimsOf(p.Record.Data.Components, p.Record.ID())
	}
	for _, c := range claims {
		if c.Release == release && c.IsRaw() {
			return c.Manifest.Name
		}
	}
	return ""
}

// serverSideApply returns what the package says of the release's apply method: "true", "false" or "auto".
func (c Claim) serverSideApply() string {
	if c.IsRaw() {
		return c.Manifest.GetServerSideApply()
	}
	return c.Chart.GetServerSideApply()
}
