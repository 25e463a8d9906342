package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// alreadyDeployed finds a create that the provider would refuse halfway
// through the apply. A package that another address manages is a duplicate identity instead.
func alreadyDeployed(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	groups := usersBySecret(f)
	for _, p := range f.Packages {
		id, known := p.Target()
		r := f.Records[id.Secret()]
		if !known || !p.Creates || !f.DeploysToExistingCluster(p) || r == nil || r.FlawAs(id) != "" || groups[id.Secret()].rival(p) != nil {
			continue
		}
		own := p.Managed() && p.ID() == id
		if own && p.Fate == change.DeletedFirst {
			continue
		}
		finding := about(p, Block,
			fmt.Sprintf("%s would create package %q, which is deployed already", p.Label(), id),
			"The provider would stop with an error, perhaps after other changes have been applied.")
		finding.Deployed, finding.Namespace = id.Name, id.Namespace
		finding.Effects = []Effect{recordEffect(id, recordVersion(r), recordVersion(r)+", and the apply fails")}
		switch {
		case own:
			finding.Hints = []Hint{{Text: "a package cannot exist twice: turn off create_before_destroy, here and on the resources that depend on this one"}}
		case p.Fate != change.Absent:
			finding.Hints = append([]Hint{{
				Text:  "an import needs a free address, so first drop the package that this one manages from state, which leaves it running:",
				Shell: "tf state rm " + verdict.ShellWord(p.Address),
			}}, importHints(p, r, "and then, to adopt it")...)
		default:
			finding.Hints = importHints(p, r, "to adopt it")
		}
		findings = append(findings, finding)
	}
	return findings
}

func importHints(p *forecast.Package, r *fact.Record, goal string) []Hint {
	hints := []Hint{{
		Text: goal + ", put this in the root module:",
		HCL:  importBlock(p.Address, r.ID()),
	}}
	var unlisted []string
	for _, name := range r.Optional() {
		if fact.IsOptional(p.Source.Package, name) && !fact.HasComponent(p.Components, name) {
			unlisted = append(unlisted, name)
		}
	}
	if len(unlisted) > 0 {
		hints = append(hints, keepComponents(p, "and keep its optional components, in the resource:", unlisted))
	}
	return hints
}
