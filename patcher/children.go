package patcher

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// Children returns the source of each module block in m, by the block's name.
// A source that is not a literal is "". Files that cannot be read are reported,
// and the others still contribute.
func (m Module) Children() (map[string]string, hcl.Diagnostics) {
	var diags hcl.Diagnostics
	sources := map[string]string{}
	overridden := map[string]bool{}
	for _, f := range m.Files {
		if !bytes.Contains(f.Text, []byte("module")) {
			continue
		}
		doc, more := outline(f)
		if diags = diags.Extend(more); doc == nil {
			continue
		}
		for _, b := range doc.blocks {
			if b.kind != "module" || overridden[b.labels[0]] && !doc.isOverride() {
				continue
			}
			var file *hcl.File
			if f.isJSON() {
				file, _ = json.Parse([]byte(b.text()), "")
			} else {
				file, _ = hclsyntax.ParseConfig([]byte(b.text()[1:len(b.text())-1]), "", hcl.InitialPos)
			}
			content, _, _ := file.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "source"}}})
			if attr := content.Attributes["source"]; attr != nil {
				sources[b.labels[0]], overridden[b.labels[0]] = "", doc.isOverride()
				if v, d := attr.Expr.Value(nil); !d.HasErrors() && v.Type() == cty.String {
					sources[b.labels[0]] = v.AsString()
				}
			}
		}
	}
	return sources, diags
}
