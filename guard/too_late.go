package guard

import (
	"slices"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// aboutWorkload are the checks of what a deployment does to releases and objects. The others
// ask whether it is the right package on the right cluster, which matters at any moment.
var aboutWorkload = []string{
	"deploy-would-fail", "data-loss", "object-conflict", "server-refuses", "values-reset",
	"values-unreadable", "secret-regenerated", "image-missing", "stale-crd", "drift",
}

// unlessTooLate turns a block into a warning between a replacement's delete and its create, even if a rule enforces the check.
func unlessTooLate(f *forecast.Forecast, finding verdict.Finding) verdict.Finding {
	isUninstalled := func(p *forecast.Package) bool { return p.Address == finding.Address && p.AfterDelete }
	if slices.Contains(aboutWorkload, finding.Check) && f.Any(isUninstalled) {
		return softened(finding, "This only warns, because the package has been uninstalled already. A refusal now would leave it so.")
	}
	return finding
}
