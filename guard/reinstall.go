package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// reinstall finds an update that uninstalls a release and installs it again.
// The provider compares each way of selecting components with itself alone.
func reinstall(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if p.Fate != change.Updated || p.Renames() || p.ComponentsUnknown() {
			continue
		}
		var releases []Release
		var effects []Effect
		for _, o := range p.OutcomesWith(Reinstall) {
			releases = append(releases, o.Release)
			effects = append(effects, releaseEffect(o.Release, p.ID().String(), "uninstalled, then installed"))
		}
		if len(releases) == 0 {
			continue
		}
		finding := about(p, Block,
			fmt.Sprintf("%s would uninstall %s and install it again", p.Label(), verdict.ReleaseList(releases)),
			fmt.Sprintf("The plan says \"update in place\", but the provider first removes %s, with its objects and its data.", verdict.Few(p.Dropped())),
			reimport(p, "to make this change with nothing uninstalled")...)
		finding.Effects = effects
		findings = append(findings, finding)
	}
	return findings
}
