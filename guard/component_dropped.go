package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// componentDropped finds what a deployment leaves running and no longer deploys: a
// component that is not selected or that the source lacks, or a chart that has moved.
func componentDropped(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		// If the removal fails, so does the update, and nothing is dropped.
		if p.fate != updated || !p.sound() || p.renames() || p.source.Package != nil && !p.componentsUnknown() && len(p.removalFailures()) > 0 {
			continue
		}
		var unlisted, moved, stale []outcome
		for _, o := range p.outcomes {
			switch {
			case o.action != Orphan:
			case !p.deploysComponent(o.component):
				unlisted = append(unlisted, o)
			case p.leftEarlier(o):
				stale = append(stale, o)
			default:
				moved = append(moved, o)
			}
		}
		certain := f.final(p) || !f.undecided(p) && !p.componentsUnknown()
		if names := p.droppedComponents(unlisted); len(names) > 0 {
			findings = append(findings, f.losesTrack(p, blockIf(certain && len(unlisted) > 0), names, unlisted))
		}
		if len(moved) > 0 {
			findings = append(findings, f.leavesBehind(p, blockIf(certain), "would stop deploying %s, with nothing uninstalled", moved))
		}
		if len(stale) > 0 {
			findings = append(findings, f.leavesBehind(p, Warn, "stopped deploying %s in an earlier update, with nothing uninstalled", stale))
		}
	}
	return findings
}

// deploysComponent reports whether the update deploys a component. Where the source is unread, the deployed version is the best guess at it.
func (p *instance) deploysComponent(name string) bool {
	return hasComponent(selected(cmp.Or(p.source.Package, &p.record.Data), p.asked()), name)
}

// leftEarlier reports whether the record lists a release that its own definition no longer has.
func (p *instance) leftEarlier(o outcome) bool {
	claims := claimsOf(p.record.Data.Components, p.record.ID())
	return !p.justImported() && len(claims) > 0 && !slices.ContainsFunc(claims, func(c claim) bool { return c.Release == o.Release })
}

// droppedComponents returns the components of the orphans, and the optional ones without a release that are dropped too.
func (p *instance) droppedComponents(orphans []outcome) []string {
	var names []string
	for _, o := range orphans {
		names = append(names, o.component)
	}
	for _, name := range p.record.Optional() {
		bare := len(p.record.releasesOf(func(c string) bool { return c == name })) == 0
		if bare && !p.deploysComponent(name) && !p.uninstalls(name) {
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

func (f *facts) losesTrack(p *instance, severity Severity, names []string, orphans []outcome) Finding {
	var listable, wereOptional []string
	for _, name := range names {
		switch {
		case p.source.Package == nil || isOptional(p.source.Package, name):
			listable = append(listable, name)
		case isOptional(&p.record.Data, name):
			wereOptional = append(wereOptional, name)
		}
	}
	kind := "optional components"
	if len(listable)+len(wereOptional) < len(names) {
		kind = "components"
	}
	finding := p.finding(severity,
		fmt.Sprintf("%s would lose track of deployed %s: %s", p.label(), kind, strings.Join(names, ", ")),
		"They would keep running but drop out of the record, so no later update or destroy would touch them.")
	if p.componentsUnknown() {
		finding.Detail = "Its components are not known until apply. If these are not among them, they would keep running but drop out of the record."
	}
	if len(listable) > 0 {
		finding.Hints = append(finding.Hints, p.keepComponents("list them in the resource; once that is applied, taking one out uninstalls it:", listable))
	}
	if len(wereOptional) > 0 {
		finding.Hints = append(finding.Hints, dropFirst(wereOptional))
	}
	required := slices.DeleteFunc(slices.Clone(orphans), func(o outcome) bool {
		return slices.Contains(listable, o.component) || slices.Contains(wereOptional, o.component)
	})
	finding.Hints = slices.Concat(f.orderHints(p, orphans), finding.Hints, uninstallHints(required))
	finding.Effects = p.orphanEffects(orphans)
	return finding
}

// leavesBehind is the finding for releases of a component that stays. The summary has a place for them.
func (f *facts) leavesBehind(p *instance, severity Severity, summary string, orphans []outcome) Finding {
	releases := make([]Release, len(orphans))
	for i, o := range orphans {
		releases[i] = o.Release
	}
	finding := p.finding(severity, p.label()+" "+fmt.Sprintf(summary, releaseList(releases)),
		"Such a release keeps running, and nothing upgrades it any more. If its chart has moved, a second copy runs beside it, without its data.",
		uninstallHints(orphans)...)
	if p.justImported() {
		finding.Hints = append([]Hint{letGo(p)}, finding.Hints...)
	}
	finding.Effects = p.orphanEffects(orphans)
	for _, o := range p.outcomes {
		if o.action == Install && slices.ContainsFunc(orphans, func(old outcome) bool { return old.component == o.component }) {
			finding.Effects = append(finding.Effects, releaseEffect(o.Release, nothing, "installed"))
		}
	}
	return finding
}

func (p *instance) orphanEffects(orphans []outcome) []Effect {
	var effects []Effect
	for _, o := range orphans {
		effects = append(effects, releaseEffect(o.Release, p.id().String(), "orphaned"))
	}
	return effects
}

func dropFirst(names []string) Hint {
	return Hint{Text: fmt.Sprintf(
		"the new source lacks %s: with the deployed version as the source, apply once with each listed and once without, then upgrade",
		strings.Join(names, ", "))}
}

func uninstallHints(orphans []outcome) []Hint {
	if len(orphans) == 0 {
		return nil
	}
	commands := make([]string, len(orphans))
	for i, o := range orphans {
		commands[i] = fmt.Sprintf("helm uninstall %s --namespace %s", shellWord(o.Name), shellWord(o.Namespace))
	}
	return []Hint{{Text: "the provider cannot uninstall this; if it is no longer wanted, with its data, do that first:", Shell: strings.Join(commands, "\n")}}
}

// orderHints shows how to make a takeover of a planned package that claims one of the orphans.
func (f *facts) orderHints(p *instance, orphans []outcome) []Hint {
	var hints []Hint
	for _, heir := range f.packages {
		if slices.ContainsFunc(orphans, func(o outcome) bool { return heir.claimsRelease(o.Release) }) {
			hints = append(hints, waitHint(heir, p))
		}
	}
	return hints
}

// waitHint says how to have an heir wait for the package that gives a release up.
func waitHint(heir, giver *instance) Hint {
	if strings.HasPrefix(heir.address, "module.") || strings.HasPrefix(giver.address, "module.") {
		return Hint{Text: fmt.Sprintf("for %s to take the release over, have it wait for %s, with depends_on", heir.address, giver.address)}
	}
	return Hint{
		Text: fmt.Sprintf("for %s to take the release over, put this in its resource:", heir.address),
		HCL:  fmt.Sprintf("depends_on = [%s]", withoutKeys(giver.address)),
	}
}

// keepComponents shows how to ask for more components, in the way that the resource already uses.
func (p *instance) keepComponents(text string, names []string) Hint {
	if len(p.after.names("component")) == 0 {
		all := slices.Sorted(slices.Values(append(p.asked(), names...)))
		return Hint{Text: text, HCL: "optional_components = " + hclList(all)}
	}
	blocks := make([]string, len(names))
	for i, name := range names {
		blocks[i] = fmt.Sprintf("component {\n  name = %s\n}", hclString(name))
	}
	return Hint{Text: text, HCL: strings.Join(blocks, "\n")}
}
