package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// HasTerraformBlock reports whether the root module has a terraform block.
func (x *Index) HasTerraformBlock() bool { return len(x.blocks(nil, "terraform")) > 0 }

// Declares reports whether the root module has var.NAME, local.NAME or the resource TYPE.NAME.
func (x *Index) Declares(address string) bool {
	switch kind, name, _ := strings.Cut(address, "."); kind {
	case "var":
		return len(x.blocks(nil, "variable", name)) > 0
	case "local":
		return argument(x.blocks(nil, "locals"), name) != nil
	default:
		return len(x.blocks(nil, "resource", kind, name)) > 0
	}
}

// HasProviderBlock reports whether the root module has a default configuration of the provider with that local name.
func (x *Index) HasProviderBlock(provider string) bool { return len(x.defaultProvider(provider)) > 0 }

// ConstantSetting returns a bool argument of a provider's default configuration, without the
// help of a plan. It is null if the argument is not set, and unknown unless it is a constant.
func (x *Index) ConstantSetting(provider, name string) cty.Value {
	expr := argument(x.defaultProvider(provider), name)
	if expr == nil {
		return cty.NullVal(cty.Bool)
	}
	value, diags := expr.Value(nil)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return converted(value, cty.Bool)
}

func (x *Index) defaultProvider(name string) hcl.Blocks {
	return slices.DeleteFunc(x.blocks(nil, "provider", name), func(b *hcl.Block) bool { return Attribute(b.Body, "alias") != nil })
}
