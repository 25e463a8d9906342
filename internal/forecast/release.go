package forecast

import (
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// An Outcome is what one package's change does to one Helm release.
type Outcome struct {
	fact.Release
	Action    verdict.ReleaseAction
	Component string
	Raw       bool   // it holds raw manifests, not a chart
	Manifest  string // their name, if that is known
	Screen    Screen
	Objects

	// The rest is set for a release that is deployed.
	Live        fact.LiveRelease // what the deployment finds
	FromState   bool             // Live could not be read, and is worked out from what is in state
	Differences []values.Difference
	Unreadable  string // which of the package's files could not be read, and why
	Fails       bool   // that file also stops the deployment
}

// Deploys reports whether the release is there after the change.
func (o *Outcome) Deploys() bool {
	return o.Action == verdict.Install || o.Action == verdict.Upgrade || o.Action == verdict.Reinstall
}

// Problem says what could not be read of a release that is deployed. It is empty if all was read.
func (o *Outcome) Problem() string {
	if o.Live.Problem != "" {
		return "the release cannot be read: " + o.Live.Problem
	}
	return o.Unreadable
}

// OutcomeOf returns what p's change does to a release, or nil if it does nothing.
func (p *Package) OutcomeOf(release fact.Release) *Outcome {
	i := slices.IndexFunc(p.Outcomes, func(o *Outcome) bool { return o.Release == release })
	if i < 0 {
		return nil
	}
	return p.Outcomes[i]
}

// OutcomesWith returns p's outcomes that have the given action.
func (p *Package) OutcomesWith(action verdict.ReleaseAction) []*Outcome {
	return slices.DeleteFunc(slices.Clone(p.Outcomes), func(o *Outcome) bool { return o.Action != action })
}

// Uninstalled returns the releases that p's change is sure to uninstall, if only for a moment.
func (p *Package) Uninstalled() []fact.Release {
	if !p.Removes() && p.ComponentsUnknown() {
		return nil
	}
	var releases []fact.Release
	for _, h := range p.holdings {
		if p.takesDown(h) && !slices.Contains(releases, h.Release) {
			releases = append(releases, h.Release)
		}
	}
	return releases
}

// A readRelease is what was read of a release. Its manifest is parsed when it is first needed.
type readRelease struct {
	fact.LiveRelease
	objects func() ([]manifest.Object, error)
}

// HasReleases reports whether the caller reads Helm's releases, and could.
func (f *Forecast) HasReleases() bool { return f.ReadsReleases && f.Records != nil }

// Live returns what is known of a release.
func (f *Forecast) Live(release fact.Release) fact.LiveRelease {
	live, read := f.releases[release]
	if !read || f.Records == nil {
		return fact.LiveRelease{Problem: "it was not looked at"}
	}
	return live.LiveRelease
}

// Withheld returns the releases that a plan's credentials could not read.
func (f *Forecast) Withheld() []fact.Release {
	var releases []fact.Release
	for release, live := range f.releases {
		if f.ReadLater(live.Forbidden) {
			releases = append(releases, release)
		}
	}
	slices.SortFunc(releases, fact.CompareReleases)
	return releases
}

// foreseeReleases works out the fate of each release that p's change touches.
//
// The provider first uninstalls: everything for a delete, and the dropped
// components for an update. Then it deploys. It never looks at what is left.
func (f *Forecast) foreseeReleases(p *Package) {
	add := func(o Outcome) {
		if p.OutcomeOf(o.Release) == nil {
			o.Manifest = p.manifestOf(o.Release)
			p.Outcomes = append(p.Outcomes, &o)
		}
	}
	for _, c := range p.Claims {
		if !p.skips(c.Component) {
			add(Outcome{Release: c.Release, Action: f.deployAction(p, c.Release), Component: c.Component, Raw: c.IsRaw()})
		}
	}
	// If two components list one release, and one of them is removed, the release is uninstalled.
	for _, h := range p.holdings {
		if p.takesDown(h) {
			add(Outcome{Release: h.Release, Action: verdict.Uninstall, Component: h.component})
		}
	}
	for _, h := range p.holdings {
		if p.abandons(h) && !f.Live(h.Release).Absent() {
			add(Outcome{Release: h.Release, Action: verdict.Orphan, Component: h.component})
		}
	}
}

// takesDown reports whether the provider uninstalls a release before it deploys anything.
func (p *Package) takesDown(h holding) bool {
	return h.listed && (p.Removes() || p.RemovesComponent(h.component) && p.RemovalReadsRecord())
}

// deployAction returns the fate of a release that p deploys.
func (f *Forecast) deployAction(p *Package, release fact.Release) verdict.ReleaseAction {
	live := f.Live(release)
	held := slices.DeleteFunc(slices.Clone(p.holdings), func(h holding) bool { return h.Release != release })
	switch {
	case live.Absent() || p.Creates && f.NewCluster:
		return verdict.Install
	case slices.ContainsFunc(held, p.takesDown):
		return verdict.Reinstall
	case live.Exists() || len(held) > 0:
		return verdict.Upgrade
	}
	return verdict.Install
}

// abandons reports whether the change stops deploying a release, given that it does not claim it.
// Until the source is read, that is known only of an optional component that is not asked for.
func (p *Package) abandons(h holding) bool {
	if _, known := p.Target(); known || !p.Deploys() {
		return true
	}
	last := &p.Record.Data
	return fact.IsOptional(last, h.component) && !fact.HasComponent(fact.Deploys(last, p.After.Asked()), h.component)
}

// skips reports whether Zarf passes over a component of the init package.
// It skips its own registry where the cluster uses another.
func (p *Package) skips(component string) bool {
	isRegistry := component == "zarf-seed-registry" || component == "zarf-registry"
	if p.Source.Package.Kind != v1alpha1.ZarfInitConfig || !isRegistry || !p.HasSoundRecord() {
		return false
	}
	return p.Record.Lists(component) && len(p.Record.ReleasesOf(component)) == 0
}
