package guard

import (
	"fmt"
	"slices"
)

// reinstall finds an update that uninstalls a release and installs it again.
// The provider compares each way of selecting components with itself alone.
func reinstall(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if p.fate != updated || p.renames() || p.componentsUnknown() {
			continue
		}
		var releases []Release
		var effects []Effect
		for _, o := range p.outcomes {
			if o.action == Reinstall {
				releases = append(releases, o.Release)
				effects = append(effects, releaseEffect(o.Release, p.id().String(), "uninstalled, then installed"))
			}
		}
		if len(releases) == 0 {
			continue
		}
		finding := p.finding(Block,
			fmt.Sprintf("%s would uninstall %s and install it again", p.label(), releaseList(releases)),
			fmt.Sprintf("The plan says \"update in place\", but the provider first removes %s, with its objects and its data.", few(p.droppedNames())),
			Hint{
				Text:  "to make this change with nothing uninstalled, drop the package from state, which leaves it running:",
				Shell: "tf state rm " + shellWord(p.address),
			},
			Hint{Text: "and import it again, in the root module:", HCL: importBlock(p.address, p.id())})
		finding.Effects = effects
		findings = append(findings, finding)
	}
	return findings
}

func importBlock(address string, id ID) string {
	return fmt.Sprintf("import {\n  to = %s\n  id = %s\n}", address, hclString(id.String()))
}

// droppedNames returns the components that state asks for in one way, and the plan no longer does in that way.
func (p *instance) droppedNames() []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(p.before.asked()))), func(name string) bool { return !p.drops(name) })
}
