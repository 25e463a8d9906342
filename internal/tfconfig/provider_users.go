package tfconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// ProviderUsers returns the parts of the configuration that decide which providers it uses,
// for use in a cache key. It reports false if a file does not parse.
func (x *Index) ProviderUsers() ([]string, bool) {
	var summary []string
	for _, call := range slices.Sorted(maps.Keys(x.modules)) {
		users := map[string]bool{}
		for _, f := range x.modules[call] {
			blocks, diags := f.parse()
			if diags.HasErrors() {
				return nil, false
			}
			for _, block := range blocks {
				users[x.providerUse(block)] = true
			}
		}
		delete(users, "")
		summary = append(summary, fmt.Sprint(call, slices.Sorted(maps.Keys(users))))
	}
	return summary, true
}

// providerUse returns the part of a block that can name a provider, or "".
func (x *Index) providerUse(block *hcl.Block) string {
	switch block.Type {
	case "terraform", "import", "check":
		return x.source(Extent(block))
	case "provider", "resource", "data", "ephemeral", "action":
		if attr := Attribute(block.Body, "provider"); attr != nil {
			return x.source(attr.Expr.Range())
		}
		implied, _, _ := strings.Cut(block.Labels[0], "_")
		return implied
	}
	return ""
}
