package guard

import (
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/guard/internal/values"
)

// An outcome is what one package's change does to one Helm release. The
// outcomes are the model that both the preview and the workload's checks draw on.
type outcome struct {
	Release
	action    ReleaseAction
	component string
	raw       bool // it holds raw manifests, not a chart

	// The rest is filled in by compare, for a release that is deployed.
	differences []values.Difference
	unreadable  string // which of the package's files could not be read, and why
	live        LiveRelease
}

func (o *outcome) deploys() bool {
	return o.action == Install || o.action == Upgrade || o.action == Reinstall
}

func (o *outcome) uninstalls() bool { return o.action == Uninstall || o.action == Reinstall }

// A holding is a release that a deployed package has.
type holding struct {
	Release
	component string
	listed    bool // in the record, so that Zarf can uninstall it
}

// holdings returns the record's releases. A deployment that failed has cut the
// record short, so then they include those of the components that it did not reach.
func (r *Record) holdings() []holding {
	var all []holding
	add := func(h holding) {
		if !slices.ContainsFunc(all, func(other holding) bool {
			return other.Release == h.Release && (other.component == h.component || !h.listed)
		}) {
			all = append(all, h)
		}
	}
	for _, c := range r.DeployedComponents {
		for _, chart := range c.InstalledCharts {
			add(holding{newRelease(chart.Namespace, chart.Name), c.Name, true})
		}
	}
	if len(r.Unfinished) > 0 {
		for _, c := range claimsOf(r.Data.Components, r.ID()) {
			add(holding{c.Release, c.component, false})
		}
	}
	return all
}

// sound reports whether there is a record to go by.
func (p *instance) sound() bool { return p.record != nil && p.identityFlaw() == "" }

// foresee works out the fate of each release that p's change touches.
//
// The provider first uninstalls: everything for a delete, and the dropped
// components for an update. Then it deploys. It never looks at what is left.
func (f *facts) foresee(p *instance) {
	var held []holding
	if p.sound() && (p.removes() || p.fate == updated) {
		held = p.record.holdings()
	}

	for _, c := range p.claims {
		if !p.skips(c.component) && p.outcomeOf(c.Release) == nil {
			action := f.deployAction(p, c.Release, held)
			p.outcomes = append(p.outcomes, outcome{Release: c.Release, action: action, component: c.component, raw: c.manifest != ""})
		}
	}

	// Of two components that list one release, one that is uninstalled decides.
	for _, h := range held {
		if p.takesDown(h) && p.outcomeOf(h.Release) == nil {
			p.outcomes = append(p.outcomes, outcome{Release: h.Release, action: Uninstall, component: h.component})
		}
	}
	for _, h := range held {
		if p.outcomeOf(h.Release) == nil && p.abandons(h) && !f.live(h.Release).absent() {
			p.outcomes = append(p.outcomes, outcome{Release: h.Release, action: Orphan, component: h.component})
		}
	}
}

// takesDown reports whether the provider uninstalls a release before it deploys anything.
func (p *instance) takesDown(h holding) bool {
	return h.listed && (p.removes() || p.uninstalls(h.component) && p.removalReadsRecord())
}

// deployAction returns the fate of a release that p deploys, given those that it holds today.
func (f *facts) deployAction(p *instance, release Release, held []holding) ReleaseAction {
	live := f.live(release)
	held = slices.DeleteFunc(slices.Clone(held), func(h holding) bool { return h.Release != release })
	switch {
	case live.absent() || p.creates && f.newCluster:
		return Install
	case slices.ContainsFunc(held, p.takesDown):
		return Reinstall
	case live.exists() || len(held) > 0:
		return Upgrade
	}
	return Install
}

func (p *instance) outcomeOf(release Release) *outcome {
	i := slices.IndexFunc(p.outcomes, func(o outcome) bool { return o.Release == release })
	if i < 0 {
		return nil
	}
	return &p.outcomes[i]
}

// abandons reports whether the change stops deploying a release that it does not claim.
// Until the source is read, that is known only of an optional component that is not asked for.
func (p *instance) abandons(h holding) bool {
	if _, known := p.target(); known || !p.deploys() {
		return true
	}
	return isOptional(&p.record.Data, h.component) && !hasComponent(selected(&p.record.Data, p.asked()), h.component)
}

// skips reports whether Zarf passes over a component of the init package, as
// it does with those of its own registry where the cluster uses another.
func (p *instance) skips(component string) bool {
	if p.source.Package.Kind != v1alpha1.ZarfInitConfig || !p.sound() || !slices.Contains([]string{"zarf-seed-registry", "zarf-registry"}, component) {
		return false
	}
	return p.record.deployed(component) && len(p.record.releasesOf(func(c string) bool { return c == component })) == 0
}

func (r *Record) deployed(component string) bool {
	for _, c := range r.DeployedComponents {
		if c.Name == component {
			return true
		}
	}
	return false
}

// removed returns the components that an update hands to Zarf for removal, as the new source defines them.
func (p *instance) removed() []v1alpha1.ZarfComponent {
	if p.fate != updated || p.source.Package == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.source.Package.Components), func(c v1alpha1.ZarfComponent) bool {
		return !p.uninstalls(c.Name) || !runsHere(c)
	})
}

// removalReadsRecord reports whether Zarf looks the package up when an update
// removes components. It does not if none of them needs a cluster.
func (p *instance) removalReadsRecord() bool {
	return p.source.Package == nil || slices.ContainsFunc(p.removed(), v1alpha1.ZarfComponent.RequiresCluster)
}

// settle looks across packages, once each has its outcomes. A release is no orphan if another
// package keeps it or takes it over, and is installed afresh if another one uninstalls it.
func (f *facts) settle() {
	uninstaller := map[Release]*instance{}
	for _, p := range f.packages {
		for _, o := range p.outcomes {
			if o.action == Uninstall {
				uninstaller[o.Release] = p
			}
		}
	}
	for _, p := range f.packages {
		for i, o := range p.outcomes {
			if o.action == Upgrade && uninstaller[o.Release] != nil {
				p.outcomes[i].action = Install
			}
		}
		p.outcomes = slices.DeleteFunc(p.outcomes, func(o outcome) bool { return o.action == Orphan && f.inherited(p, o.Release) })
	}
}

// inherited reports whether another package has a release once p has let go of it.
func (f *facts) inherited(p *instance, release Release) bool {
	for _, r := range f.survivors(p) {
		if slices.Contains(r.Releases(), release) {
			return true
		}
	}
	return f.any(func(heir *instance) bool { return heir != p && heir.claimsRelease(release) && f.inTurn(p, heir) })
}

func (p *instance) claimsRelease(release Release) bool {
	return slices.ContainsFunc(p.claims, func(c claim) bool { return c.Release == release })
}

// inTurn reports whether one of two changes waits for the other, or may.
func (f *facts) inTurn(p, q *instance) bool {
	return f.order(p, q) != unordered || f.order(q, p) != unordered
}

// giverOf returns the update that takes a claimed release out of its record, if the plan has one.
func (f *facts) giverOf(r *Record, c claim) *instance {
	i := slices.IndexFunc(f.packages, func(p *instance) bool { return p.record == r && p.fate == updated })
	if i < 0 {
		return nil
	}
	giver, release := f.packages[i], c.under(r.Name)
	if _, known := giver.target(); !known || giver.componentsUnknown() || giver.claimsRelease(release) {
		return nil
	}
	// Zarf writes the record anew at the first component that needs a cluster, and carries over what that one had.
	first := slices.IndexFunc(giver.components, v1alpha1.ZarfComponent.RequiresCluster)
	stillListed := first >= 0 && slices.Contains(r.releasesOf(func(name string) bool { return name == giver.components[first].Name }), release)
	// Raw manifests that are left running are in the way, since the heir has them in a release of another name.
	if slices.Contains(giver.uninstalled(), release) || release == c.Release && !stillListed {
		return giver
	}
	return nil
}

// handsOver reports whether a record's package makes room, in time, for an heir's claim on one of its releases.
func (f *facts) handsOver(r *Record, heir *instance, c claim) bool {
	giver := f.giverOf(r, c)
	switch {
	case giver == nil:
		return false
	case slices.Contains(giver.uninstalled(), c.under(r.Name)):
		return f.order(heir, giver) == ordered
	}
	return f.inTurn(giver, heir)
}
