package guard

import "fmt"

// importReplaces finds an adoption that begins by uninstalling what it adopts.
func importReplaces(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if !p.removes() || !p.creates || !p.justImported() {
			continue
		}
		var hint Hint
		switch deployed := p.id().Namespace; {
		case deployed == p.after.text("namespace") && !marked(p.unknown["namespace"]):
			hint.Text = "apply the import without replacing the resource, and replace it in a later run"
		case deployed == "":
			hint.Text = "it was deployed without a namespace override: take namespace out of the resource"
		default:
			hint = Hint{Text: "give the resource the namespace override that it was deployed with:", HCL: "namespace = " + hclString(deployed)}
		}
		finding := p.finding(Block,
			fmt.Sprintf("%s has just imported package %q, and the plan replaces it", p.label(), p.id()),
			"The provider would uninstall the running package, with its data, and install it anew.", hint)
		finding.Effects = removal(p.record)
		findings = append(findings, finding)
	}
	return findings
}
