package patcher

import (
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/internal/unreleased"
	"github.com/tapguard/tapguard/patcher/internal/op"
	"github.com/tapguard/tapguard/patcher/internal/text"
)

func verbNames() []string { return slices.Sorted(maps.Keys(op.Verbs)) }

func (p *parser) parseOperation(b *hclsyntax.Block) *operation {
	p.checkLabels(b, 0)
	o := &operation{Operation: op.Operation{Author: p.author(b), Verb: b.Type}, subject: b.DefRange()}
	verb, known := op.Verbs[b.Type]
	if !known {
		p.refuseBlock(b, append(verbNames(), "when", "delete"))
		return o
	}

	required, optional, blocks := slices.Clone(verb.Required), slices.Clone(verb.Optional), slices.Clone(b.Body.Blocks)
	takesValue := slices.Contains(required, "value")
	if takesValue && len(blocks) > 0 && isValueBlock(blocks[0]) && b.Body.Attributes["value"] == nil {
		o.Value = p.bodyValue(blocks[0])
		blocks = blocks[1:]
		required = slices.DeleteFunc(required, func(name string) bool { return name == "value" })
	}
	if b.Type == "remove" {
		// TAP accepts a value here, and ignores it.
		optional = append(optional, "value")
		blocks = slices.DeleteFunc(blocks, isValueBlock)
	}
	p.refuseBlocks(blocks)

	args := p.arguments(b, required, optional)
	if attr := args["path"]; attr != nil {
		o.subject = attr.Expr.Range()
		o.Path = p.path(attr)
	}
	if o.Path != nil && len(o.Path) == 0 && !verb.WholeBlock {
		p.fail(o.subject, "Invalid path", "The empty path is the top-level block itself, which "+b.Type+" cannot work on.")
	}
	if attr := args["value"]; attr != nil && takesValue {
		o.Value = p.expressionValue(attr)
	}
	p.parseOptions(o, args)
	return o
}

func isValueBlock(b *hclsyntax.Block) bool { return b.Type == "value" }

// parseOptions reads the arguments that only some verbs take.
func (p *parser) parseOptions(o *operation, args hclsyntax.Attributes) {
	if attr := args["from"]; attr != nil {
		o.From = p.path(attr)
	}
	if attr := args["file"]; attr != nil {
		o.Patch = p.readPatch(attr)
	}
	key := decode[string](p, args["key"])
	if key != nil {
		o.Key = *key
	}
	keep := decode[bool](p, args["keep_existing"])
	o.KeepExisting = keep != nil && *keep
}

// readPatch reads the JSON patch that attr names, relative to the rule file.
func (p *parser) readPatch(attr *hclsyntax.Attribute) *op.JSONPatch {
	const summary = "Cannot read the JSON patch"
	name, ok := p.requiredString(attr)
	if !ok {
		return nil
	}
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(p.name), name)
	}
	if p.inputs.ReadFile == nil {
		p.fail(attr.Expr.Range(), summary, "This program gives rules no access to files.")
		return nil
	}
	contents, err := p.inputs.ReadFile(name)
	if err != nil {
		missing := errorAt(attr.Expr.Range(), summary, err.Error()+".")
		missing.Extra = unreleased.MissingInput{}
		p.diags = p.diags.Append(missing)
		return nil
	}

	patch, diags := op.ParseJSONPatch(text.File{Name: name, Text: contents})
	for _, d := range diags {
		if d.Subject == nil {
			d.Subject = attr.Expr.Range().Ptr()
		}
	}
	p.diags = p.diags.Extend(diags)
	return patch
}
