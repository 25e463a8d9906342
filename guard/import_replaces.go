package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// importReplaces finds an adoption that begins by uninstalling what it adopts.
func importReplaces(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !p.Removes() || !p.Creates || !p.JustImported() {
			continue
		}
		var hint Hint
		switch deployed := p.ID().Namespace; {
		case deployed == p.After.Namespace.Value && !p.After.Namespace.Unknown:
			hint.Text = "apply the import without replacing the resource, and replace it in a later run"
		case deployed == "":
			hint.Text = "it was deployed without a namespace override: take namespace out of the resource"
		default:
			hint = Hint{Text: "give the resource the namespace override that it was deployed with:", HCL: "namespace = " + hclString(deployed)}
		}
		finding := about(p, Block,
			fmt.Sprintf("%s has just imported package %q, and the plan replaces it", p.Label(), p.ID()),
			"The provider would uninstall the running package, with its data, and install it anew.", hint)
		finding.Effects = removal(p.Record)
		findings = append(findings, finding)
	}
	return findings
}
