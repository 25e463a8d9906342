package patcher

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// A target is what a rule patches: a top-level block together with its overrides,
// or all the locals of a module.
type target struct {
	kind, typ, name string
	call            string   // one call path of its module
	blocks          []*block // the primary file's first

	rules  []scheduled
	frozen []string // the arguments that init reads
	growth int      // in bytes

	// What patching it came to.
	changed []changedBlock
	diags   hcl.Diagnostics
}

// A scheduled rule is one that matches a target.
type scheduled struct {
	*rule
	reach
}

// targetsIn groups the blocks of a module's documents.
func targetsIn(docs []*document, call string) []*target {
	type identity struct{ kind, typ, name string }
	var targets []*target
	known := map[identity]*target{}
	for _, overrides := range []bool{false, true} {
		for _, doc := range docs {
			if doc.isOverride() != overrides {
				continue
			}
			for _, b := range doc.blocks {
				id := identity{b.kind, b.kind, b.kind}
				switch {
				case b.kind == "provider":
					id.typ, id.name = b.labels[0], b.alias()
				case len(b.labels) == 2:
					id.typ, id.name = b.labels[0], b.labels[1]
				case len(b.labels) == 1:
					id.name = b.labels[0]
				}
				if known[id] == nil {
					known[id] = &target{kind: id.kind, typ: id.typ, name: id.name, call: call}
					targets = append(targets, known[id])
				}
				known[id].blocks = append(known[id].blocks, b)
			}
		}
	}
	for _, t := range targets {
		if t.kind == "provider" {
			t.name = cmp.Or(t.name, t.typ)
		}
	}
	return targets
}

func (b *block) alias() string {
	n, _ := b.parse() // patching it reports any error
	if n == nil {
		return ""
	}
	v, _ := n.field("alias").scalar()
	alias, _ := asText(v)
	return alias
}

// parse returns the block's body.
func (b *block) parse() (*node, hcl.Diagnostics) {
	if limit := sizeExcess(b.text()); limit != "" {
		return nil, b.doc.errorAt(-1, "Block too large", fmt.Sprintf("The block at %s is larger than the limit of %s for one that rules read.", b.where(), limit))
	}
	n := b.node(b.text())
	diags := n.parse()
	if !diags.HasErrors() {
		return n, nil
	}
	first := diags[0]
	return nil, b.doc.errorAt(b.start+max(first.Subject.Start.Byte, 0), first.Summary, first.Detail)
}

func (b *block) node(text string) *node {
	isJSON := b.doc.isJSON()
	return &node{span: span{text: text, at: b.start}, doc: b.doc, json: isJSON, isBody: !isJSON, role: role(b.kind), indent: b.indent}
}

// parse returns the target's merged body, or nil.
func (t *target) parse() (*body, hcl.Diagnostics) {
	merged := &body{}
	for _, b := range t.blocks {
		n, diags := b.parse()
		if n == nil {
			return nil, diags
		}
		merged.layers = append(merged.layers, n)
	}
	return merged, nil
}

// String returns the target's address, and where it is declared.
func (t *target) String() string {
	var parts []string
	for call := range strings.FieldsFuncSeq(t.call, func(r rune) bool { return r == '.' }) {
		parts = append(parts, "module", call)
	}
	switch t.kind {
	case "resource":
		parts = append(parts, t.typ, t.name)
	case "variable":
		parts = append(parts, "var", t.name)
	default:
		parts = append(parts, slices.Compact([]string{t.kind, t.typ, t.name})...)
	}
	return fmt.Sprintf("%s (%s)", strings.Join(parts, "."), t.blocks[0].where())
}
