package guard

import "fmt"

// recordCollision finds an update that makes Zarf delete another package's record. To
// remove components that need no cluster, Zarf makes up a record without the namespace
// override, and deletes the Secret of that name when it is done.
func recordCollision(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if len(p.removed()) == 0 || p.removalReadsRecord() || p.id().Namespace == "" || p.componentsUnknown() {
			continue
		}
		other := ID{Name: p.source.Package.Metadata.Name}
		r := f.records[other.Secret()]
		planned := f.any(func(q *instance) bool {
			id, known := q.target()
			return known && id == other && f.order(q, p) != ordered
		})
		if r == nil && !planned {
			continue
		}
		names := componentNames(p.removed())
		finding := p.finding(Block,
			fmt.Sprintf("%s would delete the record of package %q, by dropping %s", p.label(), other, few(names)),
			"Zarf ignores the namespace override when it removes only components that need no cluster. The other package would keep running, in no record.",
			Hint{
				Text:  "to drop them without running their removal, drop the package from state, which leaves it running:",
				Shell: "tf state rm " + shellWord(p.address),
			},
			Hint{Text: "and import it again, in the root module:", HCL: importBlock(p.address, p.id())})
		if r != nil {
			finding.Effects = []Effect{recordEffect(other, r.version(), "removed")}
		}
		findings = append(findings, finding)
	}
	return findings
}
