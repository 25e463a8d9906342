package tfconfig

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/guard"
)

// RequiresUDS reports whether any module requires the UDS provider, under any host or local name.
func (x *Index) RequiresUDS() bool {
	for _, f := range x.files {
		if !f.mentions("required_providers") || !bytes.Contains(bytes.ToLower(f.Text), []byte("defenseunicorns")) {
			continue
		}
		for _, source := range requirements(f.blocks().OfType("terraform")) {
			if guard.IsProvider(source) {
				return true
			}
		}
	}
	return false
}

// IsPackage reports whether the address is that of a uds_package of the UDS
// provider. Only a module that says so has another provider's.
func (x *Index) IsPackage(a Address) bool {
	if a.Type != "uds_package" {
		return false
	}
	local := "uds"
	if expr := argument(x.blocks(a.Calls, "resource", a.Type, a.Name), "provider"); expr != nil {
		traversal, diags := hcl.AbsTraversalForExpr(expr)
		if diags.HasErrors() {
			return true
		}
		local = traversal.RootName()
	}
	source := requirements(x.blocks(a.Calls, "terraform"))[local]
	return source == "" || guard.IsProvider(source)
}

// requirements returns the sources in the required_providers of terraform blocks, by local name.
func requirements(blocks hcl.Blocks) map[string]string {
	sources := map[string]string{}
	for _, block := range blocks {
		for _, required := range Nested(block.Body, "required_providers") {
			entries, _ := required.Body.JustAttributes()
			for name, entry := range entries {
				pairs, _ := hcl.ExprMap(entry.Expr) // not its value: configuration_aliases has none
				for _, pair := range pairs {
					if text(pair.Key) == "source" {
						sources[name] = strings.TrimSpace(text(pair.Value))
					}
				}
			}
		}
	}
	return sources
}
