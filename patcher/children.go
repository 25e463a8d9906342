package patcher

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// Children returns the source of each module block in m, by the block's name.
// A source that is not written out is "". Files that cannot be read are reported,
// and the others still contribute.
func (m Module) Children() (map[string]string, hcl.Diagnostics) {
	var docs []*document
	var diags hcl.Diagnostics
	for _, f := range m.Files {
		if !f.isJSON() && !bytes.Contains(f.Text, []byte("module")) {
			continue
		}
		doc, problems := outline(f)
		if diags = diags.Extend(problems); doc != nil {
			doc.blocks = slices.DeleteFunc(doc.blocks, func(b *block) bool { return b.kind != "module" })
			docs = append(docs, doc)
		}
	}
	sources := map[string]string{}
	for _, t := range targetsIn(docs, "") {
		merged, problems := t.parse()
		if diags, sources[t.name] = diags.Extend(problems), ""; merged != nil {
			source, _ := merged.get("source").expr.scalar()
			sources[t.name], _ = asText(source)
		}
	}
	return sources, diags
}
