package guard

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// nameFailures is the part of deploy-would-fail that is about names. No dry run finds these: Helm or Zarf stops before it sends the object.
func nameFailures(s forecast.Step) []verdict.Finding {
	if !s.IsKnown() {
		return nil
	}
	findings := invalidNamespace(s)
	for _, o := range s.Objects {
		if isApplied(o) && o.Key.Name == "" && !o.CanBeNamedByServer() {
			findings = append(findings, misnamed(s, o, "has no name",
				"Helm looks the object up by its name, so a generateName does not help. ",
				Hint{Text: "give it a metadata.name. For a new object at each deployment, put {{ .Release.Revision }} into the name"}))
		}
		// Helm checks this only where it asks whose an object is.
		if o.Old == nil && !o.Hook && !o.InCRDs && o.Key.Name != "" && o.New.GenerateName() != "" {
			findings = append(findings, misnamed(s, o, "has both a name and a generateName", "", Hint{Text: "take the generateName out"}))
		}
	}
	return findings
}

// invalidNamespace finds the first namespace of a release that Zarf cannot create.
func invalidNamespace(s forecast.Step) []verdict.Finding {
	const rule = "A namespace's name has at most 63 lowercase letters, digits and hyphens, and neither starts nor ends with a hyphen. "
	hint := Hint{Text: "correct the namespace, in the resource or in the package"}
	if !isNamespaceName(s.Release.Namespace) {
		return []verdict.Finding{about(s.Package, Block, wouldFail(s, "no namespace can have that name"), rule+halfWay(s), hint)}
	}
	i := slices.IndexFunc(s.Objects, func(o *rollout.Object) bool {
		return isApplied(o) && o.HasKnownNamespace() && !isNamespaceName(o.Key.Namespace)
	})
	if i < 0 {
		return nil
	}
	return []verdict.Finding{misnamed(s, s.Objects[i], "is in a namespace that cannot exist", rule, hint)}
}

// misnamed returns a block that no earlier command softens, since no command can change a name in the manifest. why starts its detail.
func misnamed(s forecast.Step, o *rollout.Object, fault, why string, hint Hint) verdict.Finding {
	summary := wouldFail(s, fmt.Sprintf("%s %s", shown(s, o), fault))
	return withObject(s, o, about(s.Package, Block, summary, why+halfWay(s), hint))
}

// isNamespaceName is also true of no name at all.
func isNamespaceName(name string) bool {
	return name == "" || len(validation.IsDNS1123Label(name)) == 0
}
