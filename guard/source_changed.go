package guard

import (
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// sourceChanged finds an archive that was swapped, or a tag that was moved, since the plan.
func sourceChanged(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !f.SourceChanged(p) {
			continue
		}
		before, now := describeBuild(f.Stamp.Sources[p.Address]), describeBuild(p.Build())
		difference := fmt.Sprintf("It held %s, and now holds %s.", before, now)
		if before == now {
			difference = fmt.Sprintf("It still holds %s, but with another zarf.yaml.", now)
		}
		findings = append(findings, about(p, Block,
			fmt.Sprintf("the source of %s has changed since the plan was made", p.Label()),
			difference+" The provider would deploy a package that nobody reviewed.",
			Hint{Text: "put the planned package back, or plan again"}))
	}
	return findings
}

func describeBuild(b Build) string {
	return strings.TrimSpace(fmt.Sprintf("%q %s", b.Name, b.Version)) + fmt.Sprintf(" (checksum %.12s)", b.Checksum)
}
