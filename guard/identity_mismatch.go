package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// identityMismatch finds a package whose names disagree. The provider reads by
// id but deletes by name and namespace, and Zarf then goes by the names inside
// the record, so any disagreement can turn a change on another package.
func identityMismatch(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		// Applying a saved plan writes its drift to state, so the names in that drift are checked too.
		if f.MustVerify(p) || p.Managed() && p.Drifted {
			if flaw := p.IdentityFlaw(); flaw != "" {
				findings = append(findings, about(p, Block,
					fmt.Sprintf("%s is package %q, but %s", p.Label(), p.ID(), flaw),
					"The provider would go by these names, and could update or uninstall another package.",
					Hint{Text: "restore the record from a backup, so that all of its names agree, and plan again with a refresh"},
					letGo(p)))
				continue
			}
		}
		if id, known := p.Target(); known && p.Creates && f.DeploysToExistingCluster(p) {
			if flaw := f.Records[id.Secret()].FlawAs(id); flaw != "" {
				findings = append(findings, about(p, Block,
					fmt.Sprintf("%s would create package %q, but %s", p.Label(), id, flaw),
					"The new package's record needs that Secret. The provider would fail on it, or overwrite it.",
					Hint{Text: "find out what the Secret belongs to before deploying here:", Shell: "tf guard inventory"}))
			}
		}
	}
	return findings
}
