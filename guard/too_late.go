package guard

import (
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// unlessTooLate turns a block into a warning between a replacement's delete and its create, even if a rule enforces the check.
func unlessTooLate(f *forecast.Forecast, finding verdict.Finding) verdict.Finding {
	isUninstalled := func(p *forecast.Package) bool { return p.Address == finding.Address && p.AfterDelete }
	if f.Any(isUninstalled) {
		return softened(finding, "This only warns, because the package has been uninstalled already. A refusal now would leave it so.")
	}
	return finding
}
