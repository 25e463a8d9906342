package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// recordCollision finds an update that makes Zarf delete another package's record. To
// remove components that need no cluster, Zarf makes up a record without the namespace
// override, and deletes the Secret of that name when it is done.
func recordCollision(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if len(p.RemovedComponents()) == 0 || p.RemovalReadsRecord() || p.ID().Namespace == "" || p.ComponentsUnknown() {
			continue
		}
		other := ID{Name: p.Source.Package.Metadata.Name}
		r := f.Records[other.Secret()]
		planned := f.Any(func(q *forecast.Package) bool {
			id, known := q.Target()
			return known && id == other && !f.WaitsFor(q, p)
		})
		if r == nil && !planned {
			continue
		}
		names := fact.ComponentNames(p.RemovedComponents())
		finding := about(p, Block,
			fmt.Sprintf("%s would delete the record of package %q, by dropping %s", p.Label(), other, verdict.Few(names)),
			"Zarf ignores the namespace override when it removes only components that need no cluster. The other package would keep running, in no record.",
			reimport(p, "to drop them without running their removal")...)
		if r != nil {
			finding.Effects = []Effect{recordEffect(other, recordVersion(r), "removed")}
		}
		findings = append(findings, finding)
	}
	return findings
}
