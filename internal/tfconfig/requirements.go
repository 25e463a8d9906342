package tfconfig

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// A Requirement is what one module asks of one provider.
type Requirement struct {
	// Source is as it is written, and so may lack its host and its namespace.
	Source string
	// Versions is the constraint, or empty if there is none. One that is not a
	// constant is its own text, which is no constraint.
	Versions string
}

// providerBlock finds the files that may have a provider block, in either syntax.
var providerBlock = regexp.MustCompile(`\bprovider\s*("|/\*|[^\s=.:]+\s*\{)`)

// Requirements returns what the modules ask of providers: in required_providers,
// and by the older version argument of a provider block.
func (x *Index) Requirements() []Requirement {
	found := map[Requirement]bool{}
	for _, files := range x.modules {
		var blocks hcl.Blocks
		for _, f := range files {
			if f.mentions("required_providers") || f.mentions("version") && providerBlock.Match(f.Text) {
				blocks = append(blocks, f.blocks()...)
			}
		}
		required := x.requiredProviders(blocks.OfType("terraform"))
		for _, requirement := range required {
			found[requirement] = true
		}
		for _, requirement := range x.configuredVersions(blocks.OfType("provider"), required) {
			found[requirement] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b Requirement) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Versions, b.Versions))
	})
}

// requiredProviders returns the entries of a module's terraform blocks by local
// name. That of an override file replaces the other whole.
func (x *Index) requiredProviders(blocks hcl.Blocks) map[string]Requirement {
	required := map[string]Requirement{}
	for _, block := range blocks {
		for _, list := range Nested(block.Body, "required_providers") {
			entries, _ := list.Body.JustAttributes()
			for name, entry := range entries {
				required[name] = x.requirement(name, entry.Expr)
			}
		}
	}
	return required
}

func (x *Index) requirement(name string, entry hcl.Expression) Requirement {
	pairs, diags := hcl.ExprMap(entry) // not its value: configuration_aliases has none
	if diags.HasErrors() {
		return Requirement{Source: name, Versions: x.constraint(entry)} // the older form
	}
	r := Requirement{Source: name}
	for _, pair := range pairs {
		switch text(pair.Key) {
		case "source":
			r.Source = strings.TrimSpace(text(pair.Value))
		case "version":
			r.Versions = x.constraint(pair.Value)
		}
	}
	return r
}

// configuredVersions returns a requirement for each provider configuration that has a version.
func (x *Index) configuredVersions(blocks hcl.Blocks, required map[string]Requirement) map[string]Requirement {
	configured := map[string]Requirement{}
	for _, block := range blocks {
		version := Attribute(block.Body, "version")
		if version == nil {
			continue
		}
		name := block.Labels[0]
		alias := text(argument(hcl.Blocks{block}, "alias"))
		configured[name+"."+alias] = Requirement{cmp.Or(required[name].Source, name), x.constraint(version.Expr)}
	}
	return configured
}

// constraint returns the value of a version argument, which may be a number.
func (x *Index) constraint(expr hcl.Expression) string {
	value, diags := expr.Value(nil)
	value, err := convert.Convert(value, cty.String)
	switch {
	case diags.HasErrors() || err != nil || !value.IsKnown():
		return x.source(expr.Range())
	case value.IsNull():
		return ""
	default:
		return value.AsString()
	}
}

// RunsLocalCommands reports whether any module has a local-exec provisioner.
func (x *Index) RunsLocalCommands() bool {
	for _, f := range x.files {
		if !f.mentions("local-exec") {
			continue
		}
		for _, resource := range f.blocks().OfType("resource") {
			isLocal := func(provisioner *hcl.Block) bool { return provisioner.Labels[0] == "local-exec" }
			if slices.ContainsFunc(Nested(resource.Body, "provisioner", "type"), isLocal) {
				return true
			}
		}
	}
	return false
}
