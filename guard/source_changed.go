package guard

import (
	"fmt"
	"strings"
)

// sourceChanged finds an archive that was swapped, or a tag that was moved, since the plan.
func sourceChanged(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		planned, stamped := f.Stamp.Sources[p.address]
		if !stamped || p.source.Package == nil || planned.sameAs(buildOf(p.source)) {
			continue
		}
		before, now := planned.describe(), buildOf(p.source).describe()
		change := fmt.Sprintf("It held %s, and now holds %s.", before, now)
		if before == now {
			change = fmt.Sprintf("It still holds %s, but with another zarf.yaml.", now)
		}
		findings = append(findings, p.finding(Block,
			fmt.Sprintf("the source of %s has changed since the plan was made", p.label()),
			change+" The provider would deploy a package that nobody reviewed.",
			Hint{Text: "put the planned package back, or plan again"}))
	}
	return findings
}

func (b Build) describe() string {
	return strings.TrimSpace(fmt.Sprintf("%q %s", b.Name, b.Version)) + fmt.Sprintf(" (checksum %.12s)", b.Checksum)
}
