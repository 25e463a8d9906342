package guard

import (
	"fmt"
	"slices"

	"github.com/tapguard/tapguard/guard/internal/values"
)

// revisits reports whether this run looks at the source that p was last deployed from.
func (f *facts) revisits(p *instance) bool {
	return f.Releases != nil && f.Refreshed && (p.fate == kept || p.fate == updated) && p.before.text("source") != ""
}

// watches reports whether p's live values can be held to those that its last apply gave.
// That takes the very build that was deployed, and a deployment that finished.
func (f *facts) watches(p *instance) bool {
	return p.deployed.Package != nil && p.deployed.Files != nil &&
		p.sound() && len(p.record.Unfinished) == 0 && p.record.isBuild(p.deployed.Package)
}

// valuesDrift finds live values that another writer has changed, such as helm upgrade or a bundle.
func (f *facts) valuesDrift() []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if !f.watches(p) {
			continue
		}
		last := render(p.deployed, p.id(), p.prior(), selected(p.deployed.Package, p.before.asked()), nil)
		screen := p.screen()
		var releases []Release
		var effects []Effect
		for _, release := range p.record.Releases() {
			var paths []string
			for _, d := range f.drifted(p, last, release) {
				paths = append(paths, screen.path(d))
			}
			if len(paths) > 0 {
				releases = append(releases, release)
				effects = append(effects, releaseEffect(release, "as last applied", "differs at "+few(paths)))
			}
		}
		if len(releases) == 0 {
			continue
		}
		finding := p.finding(Warn,
			fmt.Sprintf("%s manages package %q, whose values changed outside the engine in %s", p.label(), p.id(), releaseList(releases)),
			"The plan shows no sign of that, and an update of the package puts the configured values back.",
			Hint{Text: "to keep the live values, give them to the resource"})
		finding.Effects = effects
		findings = append(findings, finding)
	}
	return findings
}

// drifted returns where a release is known to differ from the last apply, unless this plan gives it the live value.
func (f *facts) drifted(p *instance, last rendering, release Release) []values.Difference {
	live := f.live(release)
	differences, problem := last.against(release, live)
	if live.Problem != "" && !f.excused(live) {
		problem = "it cannot be read: " + live.Problem
	}
	planned := p.outcomeOf(release)
	if problem != "" && planned == nil {
		p.uncompared = append(p.uncompared, fmt.Sprintf("Helm release %s of %s was not checked for drift: %s", release, p.label(), problem))
	}
	if !live.exists() {
		return nil
	}
	return slices.DeleteFunc(differences, func(d values.Difference) bool {
		if actionOf(d) == ValueUnknown {
			return true
		}
		return planned != nil && planned.action == Upgrade &&
			!slices.ContainsFunc(planned.differences, func(next values.Difference) bool { return slices.Equal(next.Path, d.Path) })
	})
}
