package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// componentDropped finds optional components that an update neither deploys nor
// removes. Zarf rewrites the record without them, and nothing can uninstall them after that.
func componentDropped(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if p.fate != updated || p.record == nil || p.identityFlaw() != "" || p.renames() {
			continue
		}
		names, orphans := p.droppedComponents()
		if len(names) == 0 {
			continue
		}
		certain := f.Applying || !f.undecided(p) && !p.componentsUnknown()
		finding := p.finding(blockIf(certain && len(orphans) > 0),
			fmt.Sprintf("%s would lose track of deployed optional components: %s", p.label(), strings.Join(names, ", ")),
			"They would keep running but drop out of the record, so no later update or destroy would touch them.",
			p.droppedHints(names)...)
		if p.componentsUnknown() {
			finding.Detail = "Its components are not known until apply. If these are not among them, they would keep running but drop out of the record."
		}
		for _, release := range orphans {
			finding.Effects = append(finding.Effects, releaseEffect(release, p.id().String(), "orphaned"))
		}
		findings = append(findings, finding)
	}
	return findings
}

// droppedComponents returns the components that the update abandons, and their releases.
func (p *instance) droppedComponents() (names []string, orphans []Release) {
	// Where the source is unread, the deployed version is the best guess at it.
	pkg := cmp.Or(p.source.Package, &p.record.Data)
	deployed := selected(pkg, p.asked())
	for _, component := range p.record.DeployedComponents {
		name := component.Name
		optional := isOptional(&p.record.Data, name) || isOptional(pkg, name)
		if !optional || hasComponent(deployed, name) || p.uninstalls(name) {
			continue
		}
		releases := p.record.releasesOf(func(c string) bool { return c == name })
		left := slices.DeleteFunc(slices.Clone(releases), func(release Release) bool {
			_, movesOn := p.claimOn(release, p.record.Name)
			return movesOn
		})
		if len(left) > 0 || len(releases) == 0 {
			names, orphans = append(names, name), append(orphans, left...)
		}
	}
	return names, orphans
}

func (p *instance) droppedHints(names []string) []Hint {
	var present, gone []string
	for _, name := range names {
		if p.source.Package == nil || isOptional(p.source.Package, name) {
			present = append(present, name)
		} else {
			gone = append(gone, name)
		}
	}
	var hints []Hint
	if len(present) > 0 {
		hints = append(hints, p.keepComponents("list them in the resource; once that is applied, taking one out uninstalls it:", present))
	}
	if len(gone) > 0 {
		hints = append(hints, Hint{Text: fmt.Sprintf(
			"the new source lacks %s: with the deployed version as the source, apply once with each listed and once without, then upgrade",
			strings.Join(gone, ", "))})
	}
	return hints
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
