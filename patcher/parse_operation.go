package patcher

import (
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func verbNames() []string { return slices.Sorted(maps.Keys(verbs)) }

func (rp *ruleParser) parseOperation(b *hclsyntax.Block) *operation {
	v, known := verbs[b.Type]
	rp.operations++
	op := &operation{verb: v, name: b.Type, order: rp.operations, declared: b.DefRange(), subject: b.DefRange()}
	if !known {
		rp.unsupportedBlock(b, append(verbNames(), "when"))
		return op
	}
	required, optional, blocks := slices.Clone(v.required), slices.Clone(v.optional), b.Body.Blocks
	if !slices.Contains(optional, "path") {
		required = append(required, "path")
	}
	if i := slices.Index(required, "value"); i >= 0 && len(blocks) > 0 && blocks[0].Type == "value" && b.Body.Attributes["value"] == nil {
		body := blocks[0]
		op.value = rp.parseValue(body.Body, hcl.RangeBetween(body.OpenBraceRange, body.CloseBraceRange))
		op.value.labels = body.Labels
		required, blocks = slices.Delete(required, i, i+1), blocks[1:]
	}
	if b.Type == "remove" { // TAP reads no further than its path
		optional = append(optional, "value")
		blocks = slices.DeleteFunc(slices.Clone(blocks), func(b *hclsyntax.Block) bool { return b.Type == "value" })
	}
	rp.noBlocks(blocks)

	args := rp.arguments(b, required, optional)
	if attr := args["path"]; attr != nil {
		op.subject = attr.Expr.Range()
		if op.path = rp.path(attr); op.path != nil && len(op.path) == 0 && !v.wholeBlock {
			rp.fail(op.subject, "Invalid path", "The empty path is the top-level block itself, which "+b.Type+" cannot work on.")
		}
	}
	if attr := args["from"]; attr != nil {
		op.from = rp.path(attr)
	}
	if attr := args["value"]; attr != nil && b.Type != "remove" {
		op.value = rp.parseValue(attr.Expr, attr.Expr.Range())
	}
	if key := decode[string](rp, args["key"]); key != nil {
		op.key = *key
	}
	if attr := args["file"]; attr != nil {
		op.steps = rp.readPatch(attr)
	}
	return op
}

// readPatch reads the JSON patch that attr names, relative to the rule file.
func (rp *ruleParser) readPatch(attr *hclsyntax.Attribute) []patchStep {
	const summary = "Cannot read the JSON patch"
	name, ok := rp.requiredString(attr)
	if !ok {
		return nil
	}
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(rp.name), name)
	}
	if rp.inputs.ReadFile == nil {
		rp.fail(attr.Expr.Range(), summary, "This program gives rules no access to files.")
		return nil
	}
	text, err := rp.inputs.ReadFile(name)
	if err != nil {
		rp.fail(attr.Expr.Range(), summary, err.Error()+".")
		return nil
	}
	steps, diags := parseJSONPatch(File{Name: name, Text: text})
	for _, d := range diags {
		if d.Subject == nil {
			d.Subject = attr.Expr.Range().Ptr()
		}
	}
	rp.diags = rp.diags.Extend(diags)
	return steps
}
