package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// secretRegenerated finds a live Secret whose data a template draws anew at each deployment.
func secretRegenerated(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for s, o := range eachObject(f) {
		if o.Key.Kind != manifest.Secret {
			continue
		}
		var paths []manifest.Path
		for _, field := range o.Fields {
			if field.Action == verdict.FieldGenerated && field.Before != nil && field.Path.IsData() {
				paths = append(paths, field.Path)
			}
		}
		if len(paths) > 0 {
			findings = append(findings, aboutObject(s, o, Warn,
				fmt.Sprintf("%s would make %s anew: %s", s.Package.Label(), shown(s, o), fieldPaths(s, o, paths)),
				"The chart draws that at each deployment. Whatever has stored the old one, such as a database, will not know the new one.",
				Hint{Text: "give the chart the live value, in sensitive_vars or sensitive_values, or have its template use lookup first"}))
		}
	}
	return findings
}
