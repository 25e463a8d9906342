package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// componentDropped finds what a deployment leaves running and no longer deploys: a
// component that is not selected or that the source lacks, or a chart that has moved.
func componentDropped(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		// If the removal fails, so does the update, and nothing is dropped.
		if p.Fate != change.Updated || !p.HasSoundRecord() || p.Renames() || p.Source.Package != nil && !p.ComponentsUnknown() && len(removalFailures(p)) > 0 {
			continue
		}
		var unlisted, moved, stale, emptied []*forecast.Outcome
		for _, o := range p.Outcomes {
			switch {
			case o.Action != Orphan:
			case isEmptied(o):
				emptied = append(emptied, o)
			case !deploysComponent(p, o.Component):
				unlisted = append(unlisted, o)
			case leftEarlier(p, o):
				stale = append(stale, o)
			default:
				moved = append(moved, o)
			}
		}
		certain := f.IsLastCheck(p) || !f.SourceKnownLater(p) && !p.ComponentsUnknown()
		severityOf := func(orphans []*forecast.Outcome) Severity {
			return blockIf(certain && slices.ContainsFunc(orphans, func(o *forecast.Outcome) bool { return isSeen(f, o) }))
		}
		if names := droppedComponents(p, unlisted); len(names) > 0 {
			findings = append(findings, losesTrack(f, p, severityOf(unlisted), names, unlisted))
		}
		if len(moved) > 0 {
			findings = append(findings, leavesBehind(f, p, severityOf(moved), "would stop deploying %s, with nothing uninstalled", moved))
		}
		if len(stale) > 0 {
			findings = append(findings, leavesBehind(f, p, Warn, "stopped deploying %s in an earlier update, with nothing uninstalled", stale))
		}
		for _, o := range emptied {
			findings = append(findings, about(p, Warn,
				fmt.Sprintf("%s no longer deploys Helm release %s, whose objects all have new owners", p.Label(), o.Release),
				"Nothing is left running unmanaged. But uninstalling that release would still delete those objects.",
				Hint{Text: "have Helm forget the release. No object is touched:", Shell: forget(o.Release)}))
		}
	}
	return findings
}

// deploysComponent reports whether the update deploys a component. Where the source is unread, the deployed version is the best guess at it.
func deploysComponent(p *forecast.Package, name string) bool {
	return fact.HasComponent(fact.Deploys(cmp.Or(p.Source.Package, &p.Record.Data), p.After.Asked()), name)
}

func isUnfinished(r *fact.Record, component string) bool {
	return slices.ContainsFunc(r.Unfinished(), func(c fact.DeployedComponent) bool { return c.Name == component })
}

// leftEarlier reports whether the record lists a release that its own definition no longer has.
func leftEarlier(p *forecast.Package, o *forecast.Outcome) bool {
	claims := forecast.ClaimsOf(p.Record.Data.Components, p.Record.ID())
	return !p.JustImported() && len(claims) > 0 && !slices.ContainsFunc(claims, func(c forecast.Claim) bool { return c.Release == o.Release })
}

// droppedComponents returns the components of the orphans, and the optional ones without a release that are dropped too.
func droppedComponents(p *forecast.Package, orphans []*forecast.Outcome) []string {
	var names []string
	for _, o := range orphans {
		names = append(names, o.Component)
	}
	for _, name := range p.Record.Optional() {
		bare := len(p.Record.ReleasesOf(name)) == 0
		if bare && !isUnfinished(p.Record, name) && !deploysComponent(p, name) && !p.RemovesComponent(name) {
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

func losesTrack(f *forecast.Forecast, p *forecast.Package, severity Severity, names []string, orphans []*forecast.Outcome) verdict.Finding {
	var listable, wereOptional, failed []string
	for _, name := range names {
		switch {
		case isUnfinished(p.Record, name):
			failed = append(failed, name) // deploying it once more, to take it out, would fail as well
		case p.Source.Package == nil || fact.IsOptional(p.Source.Package, name):
			listable = append(listable, name)
		case fact.IsOptional(&p.Record.Data, name):
			wereOptional = append(wereOptional, name)
		}
	}
	kind := "optional components"
	if len(listable)+len(wereOptional)+len(failed) < len(names) {
		kind = "components"
	}
	finding := about(p, severity,
		fmt.Sprintf("%s would lose track of deployed %s: %s", p.Label(), kind, strings.Join(names, ", ")),
		"They would keep running but drop out of the record, so no later update or destroy would touch them.")
	if p.ComponentsUnknown() {
		finding.Detail = "Its components are not known until apply. If these are not among them, they would keep running but drop out of the record."
	}
	if len(listable) > 0 {
		finding.Hints = append(finding.Hints, keepComponents(p, "list them in the resource; once that is applied, taking one out uninstalls it:", listable))
	}
	if len(wereOptional) > 0 {
		finding.Hints = append(finding.Hints, dropFirst(wereOptional))
	}
	required := slices.DeleteFunc(slices.Clone(orphans), func(o *forecast.Outcome) bool {
		return slices.Contains(listable, o.Component) || slices.Contains(wereOptional, o.Component)
	})
	finding.Hints = slices.Concat(orderHints(f, p, orphans), finding.Hints, orphanHints(f, required))
	finding.Effects = orphanEffects(p, orphans)
	return finding
}

// leavesBehind is the finding for releases of a component that stays. The summary has a place for them.
func leavesBehind(f *forecast.Forecast, p *forecast.Package, severity Severity, summary string, orphans []*forecast.Outcome) verdict.Finding {
	releases := make([]Release, len(orphans))
	for i, o := range orphans {
		releases[i] = o.Release
	}
	finding := about(p, severity, p.Label()+" "+fmt.Sprintf(summary, verdict.ReleaseList(releases)),
		"Such a release keeps running, and nothing upgrades it any more. If its chart has moved, a second copy runs beside it, without its data.",
		orphanHints(f, orphans)...)
	if p.JustImported() {
		finding.Hints = append([]Hint{letGo(p)}, finding.Hints...)
	}
	finding.Effects = orphanEffects(p, orphans)
	for _, o := range p.Outcomes {
		if o.Action == Install && slices.ContainsFunc(orphans, func(old *forecast.Outcome) bool { return old.Component == o.Component }) {
			finding.Effects = append(finding.Effects, releaseEffect(o.Release, nothing, "installed"))
		}
	}
	return finding
}

func orphanEffects(p *forecast.Package, orphans []*forecast.Outcome) []Effect {
	var effects []Effect
	for _, o := range orphans {
		effects = append(effects, releaseEffect(o.Release, p.ID().String(), "orphaned"))
	}
	return effects
}

func dropFirst(names []string) Hint {
	return Hint{Text: fmt.Sprintf(
		"the new source lacks %s: with the deployed version as the source, apply once with each listed and once without, then upgrade",
		strings.Join(names, ", "))}
}

// orderHints shows how to make a takeover of a planned package that claims one of the orphans.
func orderHints(f *forecast.Forecast, p *forecast.Package, orphans []*forecast.Outcome) []Hint {
	var hints []Hint
	for _, heir := range f.Packages {
		if slices.ContainsFunc(orphans, func(o *forecast.Outcome) bool { return heir.ClaimsRelease(o.Release) }) {
			hints = append(hints, waitHint(heir, p))
		}
	}
	return hints
}

// waitHint says how to have an heir wait for the package that gives a release up.
func waitHint(heir, giver *forecast.Package) Hint {
	if strings.HasPrefix(heir.Address, "module.") || strings.HasPrefix(giver.Address, "module.") {
		return Hint{Text: fmt.Sprintf("for %s to take the release over, have it wait for %s, with depends_on", heir.Address, giver.Address)}
	}
	return Hint{
		Text: fmt.Sprintf("for %s to take the release over, put this in its resource:", heir.Address),
		HCL:  fmt.Sprintf("depends_on = [%s]", change.Block(giver.Address)),
	}
}

// keepComponents shows how to ask for more components, in the way that the resource already uses.
func keepComponents(p *forecast.Package, text string, names []string) Hint {
	if len(p.After.Blocks.Values) == 0 {
		all := slices.Sorted(slices.Values(append(p.After.Asked(), names...)))
		return Hint{Text: text, HCL: "optional_components = " + hclList(all)}
	}
	blocks := make([]string, len(names))
	for i, name := range names {
		blocks[i] = fmt.Sprintf("component {\n  name = %s\n}", hclString(name))
	}
	return Hint{Text: text, HCL: strings.Join(blocks, "\n")}
}
