package guard

import "fmt"

// packageMissing finds an update that would in truth be an install, and a delete of what is gone already.
func packageMissing(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if p.removes() && f.records != nil && p.record == nil && p.identityFlaw() == "" {
			findings = append(findings, p.deletesNothing())
		}
		if p.fate != updated || f.records == nil || p.record != nil || p.recordless() {
			continue
		}
		// A package that needs no cluster has no record. Until its source is read, only a refresh rules that out.
		finding := p.finding(blockIf(f.Refreshed || !f.undecided(p)),
			fmt.Sprintf("%s would update package %q, which is not in the cluster", p.label(), p.id()),
			"The provider would install it afresh. Either it was removed since the last refresh, or this is another cluster.",
			Hint{Text: "check the kube context, then plan again without -refresh=false, so that the plan shows a create"})
		if p.source.Package != nil {
			finding.Effects = []Effect{recordEffect(p.id(), nothing, p.sourceVersion())}
		}
		findings = append(findings, finding)
	}
	return findings
}

func (p *instance) deletesNothing() Finding {
	return p.finding(Block,
		fmt.Sprintf("%s would delete package %q, which is not in the cluster", p.label(), p.id()),
		"The provider would fail, since it removes a package by its record. Either that was removed since the last refresh, or this is another cluster.",
		Hint{Text: "check the kube context, then plan again without -refresh=false, which drops the package from state"})
}
