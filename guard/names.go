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
			findings = append(findings, withObject(s, o, about(s.Package, Block,
				wouldFail(s, fmt.Sprintf("%s has no name", shown(s, o))),
				"Helm looks the object up by its name, so a generateName does not help. "+halfWay(s),
				Hint{Text: "give it a metadata.name. For a new object at each deployment, put {{ .Release.Revision }} into the name"})))
		}
		// Helm checks this only where it asks whose an object is.
		if o.Old == nil && !o.Hook && !o.InCRDs && o.Key.Name != "" && o.New.Text("metadata", "generateName") != "" {
			findings = append(findings, withObject(s, o, about(s.Package, Block,
				wouldFail(s, fmt.Sprintf("%s has both a name and a generateName", shown(s, o))), halfWay(s), Hint{Text: "take the generateName out"})))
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
	reason := fmt.Sprintf("%s is in a namespace that cannot exist", shown(s, s.Objects[i]))
	return []verdict.Finding{withObject(s, s.Objects[i], about(s.Package, Block, wouldFail(s, reason), rule+halfWay(s), hint))}
}

// isNamespaceName is also true of no name at all.
func isNamespaceName(name string) bool {
	return name == "" || len(validation.IsDNS1123Label(name)) == 0
}
