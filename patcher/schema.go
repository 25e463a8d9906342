package patcher

import (
	"cmp"
	"strings"

	"github.com/tapguard/tapguard/patcher/internal/tree"
)

const noSchema = "Cannot read the provider's schema"

// inSchema asks whether the provider of the draft's block lets it set path.
func (d *draft) inSchema(path tree.Path) (bool, error) {
	if d.inputs.InSchema == nil {
		return false, tree.NoSchema.Fail(noSchema, "in_schema has no answer: this program gives rules no access to schemas.")
	}
	query := SchemaQuery{Provider: d.module.providerSource(d.providerName()), Kind: d.kind, Type: d.typ}
	for _, s := range path {
		if s.Selects() {
			s.Name = "*"
		}
		query.Path = append(query.Path, s.Name)
	}
	found, err := d.inputs.InSchema(query)
	if err != nil {
		return false, tree.NoSchema.Fail(noSchema, "in_schema has no answer: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	return found, nil
}

// providerName returns the local name of the block's provider.
func (d *draft) providerName() string {
	if d.kind == "provider" {
		return d.typ
	}
	if chosen := d.body.Get("provider").Expr; chosen != nil {
		name, _, _ := strings.Cut(chosen.Spelling(), ".")
		return name
	}
	name, _, _ := strings.Cut(d.typ, "_")
	return name
}

// providerSource returns the source of the provider that has a local name in m.
func (m *module) providerSource(name string) string {
	implied := "hashicorp/" + name
	if name == "terraform" {
		implied = "terraform.io/builtin/terraform"
	}
	return cmp.Or(m.providerSources()[name], implied)
}

// requiredProviders returns the sources that the terraform blocks give, by local name.
func (m *module) requiredProviders() map[string]string {
	t := m.block("terraform")
	if t == nil {
		return nil
	}
	body, _ := t.parse() // the engine reports any error when it is asked for the schema
	if body == nil {
		return nil
	}
	path, _ := tree.ParsePath("/required_providers/0/*/source", tree.SelectorSyntax)
	sources := map[string]string{}
	for _, layer := range body.Layers {
		places, _ := tree.Root(tree.Layered(layer)).Resolve(path)
		for _, p := range places {
			if source, ok := p.Expr.Text(); ok && len(p.Rest) == 0 {
				sources[p.Up.Key] = source
			}
		}
	}
	return sources
}
