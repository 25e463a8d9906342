package guard

import (
	"fmt"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// otherBuild finds an archive that was rebuilt, or a tag that was moved, since
// it was deployed. The provider goes by the text of source, and sees no change.
func otherBuild(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		pkg, detail := p.deployed.Package, "The plan shows no change, and the next update of any kind would deploy it."
		if p.deploys() {
			pkg, detail = p.source.Package, "This change deploys it, though the plan shows the same source."
		}
		sameText := !p.deploys() || p.before.text("source") == p.after.text("source")
		if f.Releases == nil || pkg == nil || !sameText || p.justImported() || !p.sound() || p.renames() || p.record.isBuild(pkg) || f.versionDrifted(p) {
			continue
		}
		findings = append(findings, p.finding(Warn,
			fmt.Sprintf("the source of %s holds another build than the deployed one", p.label()),
			fmt.Sprintf("It holds %s, and %s is deployed. %s", describeBuild(pkg), describeBuild(&p.record.Data), detail),
			Hint{Text: "put the deployed build back, or give the new one a source of its own, so that a plan shows it"}))
	}
	return findings
}

func describeBuild(pkg *v1alpha1.ZarfPackage) string {
	return Build{Name: pkg.Metadata.Name, Version: pkg.Metadata.Version, Checksum: pkg.Metadata.AggregateChecksum}.describe()
}

// isBuild reports whether a source holds the build that the record is of. The checksum
// leaves out zarf.yaml, so the parts of that file that a deployment leaves alone count too.
func (r *Record) isBuild(pkg *v1alpha1.ZarfPackage) bool {
	a, b := r.Data.Metadata, pkg.Metadata
	sameDefault := func(a, b v1alpha1.InteractiveVariable) bool {
		return a.Name == b.Name && (a.Sensitive || a.Default == b.Default) // a record need not keep a sensitive one
	}
	sameValue := func(a, b v1alpha1.Constant) bool { return a.Name == b.Name && a.Value == b.Value }
	if a.Name != b.Name || a.Version != b.Version || a.AggregateChecksum != b.AggregateChecksum {
		return false
	}
	// A definition without a kind has been cut down to its names.
	whole := r.Data.Kind != "" && pkg.Kind != ""
	return !whole || slices.EqualFunc(r.Data.Variables, pkg.Variables, sameDefault) && slices.EqualFunc(r.Data.Constants, pkg.Constants, sameValue)
}

// versionDrifted reports whether the refresh found another version, which drift reports.
func (f *facts) versionDrifted(p *instance) bool {
	return slices.ContainsFunc(f.drifts, func(d *instance) bool {
		return d.address == p.address && d.before.text("version") != d.after.text("version")
	})
}
