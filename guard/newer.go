package guard

import (
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/compat"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// tooNew names what is newer about a deployment than anything that tf knows. It is empty if nothing is.
func tooNew(f *forecast.Forecast, p *forecast.Package) string {
	switch {
	case !p.Deploys():
		return ""
	case f.Provider.NewerZarf != "":
		return fmt.Sprintf("the provider has Zarf %s, and tf knows Zarf only up to %s", f.Provider.NewerZarf, compat.NewestZarf)
	case p.Source.Files != nil && p.Source.Files.NewerFormat:
		return "a package is in a format that is newer than v1beta1, which is the newest that tf knows"
	}
	return ""
}

// doubt turns a block into a warning, if it rests on how an older version behaves.
func doubt(f *forecast.Forecast, finding verdict.Finding) verdict.Finding {
	isTooNew := func(p *forecast.Package) bool { return p.Address == finding.Address && tooNew(f, p) != "" }
	if f.Any(isTooNew) {
		finding.Severity = Warn
	}
	return finding
}

// noteOfDoubt says once why the versionBound checks only warn, if they do.
func noteOfDoubt(f *forecast.Forecast) []string {
	for _, p := range f.Packages {
		if reason := tooNew(f, p); reason != "" {
			return []string{fmt.Sprintf("%s, so %s only warn; a newer tf may know it", reason, strings.Join(namesOf(versionBound), " and "))}
		}
	}
	return nil
}
