package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// packageMissing finds an update that would in truth be an install, and a delete of what is gone already.
func packageMissing(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if p.Removes() && f.Records != nil && p.Record == nil && p.IdentityFlaw() == "" {
			findings = append(findings, deletesNothing(f, p))
		}
		if p.Fate != change.Updated || f.Records == nil || p.Record != nil || p.NeedsNoCluster() {
			continue
		}
		// A package that needs no cluster has no record. Until its source is read, only a refresh rules that out.
		finding := about(p, blockIf(f.Refreshed || !f.SourceKnownLater(p)),
			fmt.Sprintf("%s would update package %q, which is not in the cluster", p.Label(), p.ID()),
			"The provider would install it afresh. Either it was removed since the last refresh, or this is another cluster.",
			Hint{Text: "check the kube context, then plan again with a full refresh, so that the plan shows a create"})
		if p.Source.Package != nil {
			finding.Effects = []Effect{recordEffect(p.ID(), nothing, sourceVersion(p))}
		}
		findings = append(findings, finding)
	}
	return findings
}

func deletesNothing(f *forecast.Forecast, p *forecast.Package) verdict.Finding {
	outcome := "The provider would drop it from the state, and uninstall nothing."
	if f.Provider.FailsToDeleteAbsent {
		outcome = "The provider would fail, since it removes a package by its record."
	}
	return about(p, Block,
		fmt.Sprintf("%s would delete package %q, which is not in the cluster", p.Label(), p.ID()),
		outcome+" Either the package was removed since the last refresh, or this is another cluster.",
		Hint{Text: "check the kube context, then plan again with a full refresh, which drops the package from state"})
}
