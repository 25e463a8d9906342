// Package policy reads the guard blocks of the rule files.
package policy

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/internal/verdict"
	"github.com/tapguard/tapguard/patcher"
)

// Policy is all guard blocks, merged. The zero value is a configuration that has none.
type Policy struct {
	present             bool
	clusters            map[string]clusterBlock // by workspace; "" stands for every other one
	providers           []verdict.Constraint
	waivers             []verdict.Waiver
	enforced            []string
	protected           []string
	dryRunOn, dryRunOff bool // some block says so
}

// Present reports whether there is a guard block, even an empty one.
func (p Policy) Present() bool { return p.present }

// For returns the policy of one workspace.
func (p Policy) For(workspace string) verdict.Policy {
	c, ok := p.clusters[workspace]
	if !ok {
		c = p.clusters[""]
	}
	return verdict.Policy{
		ClusterUID: c.uid, CreatedBy: c.createdBy, ClusterAt: c.at,
		Providers: p.providers, Waivers: p.waivers, Enforce: p.enforced,
		Protect: p.protected, NoDryRun: p.dryRunOff && !p.dryRunOn,
	}
}

var (
	fileSchema  = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "guard"}}}
	guardSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "enforce"}, {Name: "protect"}, {Name: "dry_run"}}, Blocks: []hcl.BlockHeaderSchema{
		{Type: "cluster"},
		{Type: "provider", LabelNames: []string{"source"}},
		{Type: "allow", LabelNames: []string{"check"}},
	}}
	readers = map[string]func(*Policy, *hcl.Block) hcl.Diagnostics{
		"cluster":  (*Policy).readCluster,
		"provider": (*Policy).readProvider,
		"allow":    (*Policy).readWaiver,
	}
)

// Parse reads the guard blocks of the files, and ignores their other blocks.
// Package tfconfig has already held the files to its limits on size and nesting.
func Parse(ruleFiles []patcher.File) (Policy, hcl.Diagnostics) {
	p := Policy{clusters: map[string]clusterBlock{}}
	var diags hcl.Diagnostics
	for _, f := range ruleFiles {
		if !bytes.Contains(f.Text, []byte("guard")) {
			continue
		}
		file, more := hclsyntax.ParseConfig(f.Text, f.Name, hcl.InitialPos)
		diags = diags.Extend(more)
		if more.HasErrors() {
			continue
		}
		top, _, more := file.Body.PartialContent(fileSchema)
		diags = diags.Extend(more)
		for _, guardBlock := range top.Blocks {
			p.present = true
			content, more := guardBlock.Body.Content(guardSchema)
			diags = diags.Extend(more)
			if enforce := content.Attributes["enforce"]; enforce != nil {
				diags = diags.Extend(p.readEnforce(enforce.Expr))
			}
			if protect := content.Attributes["protect"]; protect != nil {
				diags = diags.Extend(p.readProtect(protect.Expr))
			}
			if dryRun := content.Attributes["dry_run"]; dryRun != nil {
				diags = diags.Extend(p.readDryRun(dryRun.Expr))
			}
			for _, block := range content.Blocks {
				diags = diags.Extend(readers[block.Type](&p, block))
			}
		}
	}
	return p, diags
}

// A stringArgument is a string argument of a block.
type stringArgument struct {
	name     string
	required bool
	value    *string
	// check returns the value in its usual form, or what is wrong with it. It may be nil.
	check func(string) (string, error)
}

// readArguments fills in the values of a block that has only string arguments.
func readArguments(block *hcl.Block, settings ...stringArgument) hcl.Diagnostics {
	schema := &hcl.BodySchema{}
	for _, s := range settings {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: s.name, Required: s.required})
	}
	content, diags := block.Body.Content(schema)
	for _, s := range slices.DeleteFunc(settings, func(s stringArgument) bool { return content.Attributes[s.name] == nil }) {
		expr := content.Attributes[s.name].Expr
		value, err := literal(expr)
		if err == nil && s.check != nil {
			value, err = s.check(value)
		}
		if err != nil {
			diags = diags.Extend(invalid(expr.Range(), "Invalid "+s.name, "The %s %v.", s.name, err))
		}
		*s.value = value
	}
	return diags
}

func invalid(subject hcl.Range, summary, format string, args ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(format, args...), Subject: &subject}}
}

func position(block *hcl.Block) verdict.Position {
	return verdict.Position{File: block.DefRange.Filename, Line: block.DefRange.Start.Line}
}
