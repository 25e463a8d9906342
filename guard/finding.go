package guard

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// about returns a finding about a package, with its names filled in.
func about(p *forecast.Package, severity Severity, summary, detail string, hints ...Hint) verdict.Finding {
	finding := verdict.Finding{
		Severity: severity, Summary: summary, Detail: detail, Hints: hints,
		Address: p.Address, Deposed: p.Deposed, Namespace: p.After.Namespace.Value,
	}
	if p.Managed() {
		finding.Deployed, finding.Namespace = p.ID().Name, p.ID().Namespace
	}
	if p.Source.Package != nil {
		finding.Source = p.Source.Package.Metadata.Name
	}
	return finding
}

// blockIf returns Block if harm is certain or no later check can stop it, and else Warn.
func blockIf(harmful bool) Severity {
	if harmful {
		return Block
	}
	return Warn
}

// hclString returns s as an HCL string that holds no template.
func hclString(s string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes())
}

func hclList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = hclString(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// letGo is the way out that touches nothing in the cluster.
func letGo(p *forecast.Package) Hint {
	if p.Importing {
		return Hint{Text: fmt.Sprintf("to leave the package as it is, take %s and its import block out of the configuration", p.Address)}
	}
	return Hint{
		Text:  fmt.Sprintf("to leave the package running and stop managing it here, take %s out of the configuration and out of state:", p.Address),
		Shell: "tf state rm " + verdict.ShellWord(p.Address),
	}
}

// reimport is the way to change how a package is managed without the provider removing anything.
func reimport(p *forecast.Package, goal string) []Hint {
	return []Hint{
		{Text: goal + ", drop the package from state, which leaves it running:", Shell: "tf state rm " + verdict.ShellWord(p.Address)},
		{Text: "and import it again, in the root module:", HCL: importBlock(p.Address, p.ID())},
	}
}

func importBlock(address string, id ID) string {
	return fmt.Sprintf("import {\n  to = %s\n  id = %s\n}", address, hclString(id.String()))
}
