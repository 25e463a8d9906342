package guard

import (
	"fmt"

	"github.com/hashicorp/go-version"
)

// downgrade finds a source with a lower version than the deployed one. Versions that are no numbers have no order.
func downgrade(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if !p.redeploys() || !p.sound() || p.source.Package == nil || p.renames() {
			continue
		}
		from, fromErr := version.NewVersion(p.record.Data.Metadata.Version)
		to, toErr := version.NewVersion(p.source.Package.Metadata.Version)
		if fromErr == nil && toErr == nil && to.LessThan(from) {
			findings = append(findings, p.finding(Warn,
				fmt.Sprintf("%s would take package %q back from %s to %s", p.label(), p.id(), from.Original(), to.Original()),
				"The older version may not read what the newer one has stored."))
		}
	}
	return findings
}
