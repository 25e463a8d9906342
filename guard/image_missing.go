package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// imageMissing finds a pod that will pull an image from the cluster's registry, where no package has put it.
// The registry may hold more than the records list, so this only warns.
func imageMissing(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for s := range f.EachStep() {
		if s.Job == nil {
			continue
		}
		for _, missing := range s.Outcome.Unbrought {
			o := missing.Object
			findings = append(findings, aboutObject(s, o, Warn,
				fmt.Sprintf("%s of %s would run image %s, which no package has brought", shown(s, o), s.Package.Label(), s.Outcome.Screen.Image(o, missing.Path).After),
				fmt.Sprintf("It is in %s. Zarf's agent has the pod pull it from the cluster's registry, and the pod cannot start unless it is there.",
					s.Outcome.Screen.FieldPath(o, missing.Path)),
				Hint{Text: "use an image that a package lists under images, or add this one to that list and build the package again"}))
		}
	}
	return findings
}
