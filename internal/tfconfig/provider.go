package tfconfig

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/change"
)

// RequiresUDS reports whether any module has a uds_package, or requires the UDS provider or a fork of it.
func (x *Index) RequiresUDS() bool {
	for _, f := range x.files {
		isPackage := func(b *hcl.Block) bool { return len(b.Labels) > 0 && b.Labels[0] == "uds_package" }
		if f.mentions("uds_package") && slices.ContainsFunc(f.blocks().OfType("resource"), isPackage) {
			return true
		}
		if !f.mentions("required_providers") || !bytes.Contains(bytes.ToLower(f.Text), []byte("uds")) {
			continue
		}
		for _, source := range requirements(f.blocks().OfType("terraform")) {
			if change.IsProvider(source) {
				return true
			}
		}
	}
	return false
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
