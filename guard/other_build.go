package guard

import (
	"fmt"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// otherBuild finds an archive that was rebuilt, or a tag that was moved, since
// it was deployed. The provider goes by the text of source, and sees no change.
func otherBuild(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		pkg, detail := p.LastSource.Package, "The plan shows no change, and the next update of any kind would deploy it."
		if p.Deploys() {
			pkg, detail = p.Source.Package, "This change deploys it, though the plan shows the same source."
		}
		sameText := !p.Deploys() || p.Before.Source.Value == p.After.Source.Value
		if !f.ReadsReleases || pkg == nil || !sameText || p.JustImported() || !p.HasSoundRecord() || p.Renames() {
			continue
		}
		// The record of an upgrade that failed is of the build that was tried.
		if p.Record.IsBuild(pkg) || !p.Record.Finished() || versionDrifted(f, p) {
			continue
		}
		findings = append(findings, about(p, Warn,
			fmt.Sprintf("the source of %s holds another build than the deployed one", p.Label()),
			fmt.Sprintf("It holds %s, and %s is deployed. %s", describePackage(pkg), describePackage(&p.Record.Data), detail),
			Hint{Text: "put the deployed build back, or give the new one a source of its own, so that a plan shows it"}))
	}
	return findings
}

func describePackage(pkg *v1alpha1.ZarfPackage) string {
	return describeBuild(Build{Name: pkg.Metadata.Name, Version: pkg.Metadata.Version, Checksum: pkg.Metadata.AggregateChecksum})
}

// versionDrifted reports whether the refresh found another version, which drift reports.
func versionDrifted(f *forecast.Forecast, p *forecast.Package) bool {
	return slices.ContainsFunc(f.Drifts, func(d *forecast.Package) bool {
		return d.Address == p.Address && d.Before.Version.Value != d.After.Version.Value
	})
}
