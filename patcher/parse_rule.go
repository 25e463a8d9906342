package patcher

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/internal/unreleased"
	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

var ruleKinds = []string{"resource", "data", "ephemeral", "provider", "module", "variable", "output", "locals", "create"}

// creatableKinds lacks module and terraform, which init must see.
var creatableKinds = []string{
	"resource", "data", "ephemeral", "provider", "variable", "output", "locals", "check", "import", "moved", "removed",
}

func (p *parser) parseRule(b *hclsyntax.Block) *rule {
	r := &rule{declared: b.DefRange(), header: strings.TrimSpace(text.Header(b.Type, b.Labels)), kind: b.Type, continueOnError: p.continueOnError}
	if !slices.Contains(ruleKinds, b.Type) {
		p.refuseBlock(b, append([]string{"tap", "guard"}, ruleKinds...))
		return r
	}
	p.parseSelection(r, b)

	p.unset = map[*hcl.Diagnostic]bool{}
	for _, inner := range b.Body.Blocks {
		switch {
		case inner.Type == "when":
			p.parseCondition(r, inner)
		case r.kind == "create":
			p.parseCreation(r, inner)
		case inner.Type == "delete":
			p.parseDeletion(r, inner)
		default:
			r.operations = append(r.operations, p.parseOperation(inner))
		}
	}
	// A rule that is switched off may use variables that are not set. That is how when { env } can
	// protect tap.env.
	if r.ruledOutBy != nil {
		p.diags = slices.DeleteFunc(p.diags, func(d *hcl.Diagnostic) bool { return p.unset[d] })
	}
	if tell := unreleased.Of(&p.inputs).Switched; tell != nil && r.switched != 0 {
		tell(r.declared, r.switched)
	}

	hasContent := slices.ContainsFunc(b.Body.Blocks, func(inner *hclsyntax.Block) bool { return inner.Type != "when" })
	switch {
	case !hasContent && r.kind == "create":
		p.fail(r.declared, "Nothing to create", `A create block needs at least one block, such as output "name" { … }.`)
	case !hasContent:
		p.fail(r.declared, "Rule without operations", fmt.Sprintf("A rule needs at least one of %s.", strings.Join(verbNames(), ", ")))
	case r.deletion != nil && len(r.operations) > 0:
		p.fail(r.deletion.Declared, "Delete with other operations", "delete removes the whole block, so it must be its rule's only operation.")
	}
	return r
}

// parseSelection reads a rule's label and arguments.
func (p *parser) parseSelection(r *rule, b *hclsyntax.Block) {
	optional := []string{"module_match", "source_match", "required"}
	switch r.kind {
	case "create":
	case "locals":
		optional = append(optional, "continue_on_error")
	default:
		optional = append(optional, "continue_on_error", "name_match")
	}
	labels := 0
	if hasType(r.kind) {
		labels = 1
		optional = append(optional, "type_alias")
	}
	p.checkLabels(b, labels)
	if labels == 1 && len(b.Labels) == 1 {
		p.checkGlobs(b.Labels, b.LabelRanges[0])
		r.types = b.Labels
	}

	args := p.arguments(b, nil, optional)
	r.types = slices.Concat(r.types, p.globs(args["type_alias"]))
	r.names = p.globs(args["name_match"])
	r.modules = p.globs(args["module_match"])
	r.sources = p.globs(args["source_match"])
	r.required = decode[bool](p, args["required"])
	continues := decode[bool](p, args["continue_on_error"])
	if continues != nil {
		r.continueOnError = *continues
	}
}

func (p *parser) parseDeletion(r *rule, b *hclsyntax.Block) {
	p.checkLabels(b, 0)
	p.arguments(b, nil, nil)
	p.refuseBlocks(b.Body.Blocks)
	r.deletion = new(p.author(b))
}

func (p *parser) parseCreation(r *rule, b *hclsyntax.Block) {
	labels, _ := text.LabelCount(b.Type)
	switch {
	case b.Type == "module":
		p.fail(b.TypeRange, "Unsupported block type", "Rules cannot create a module block, because init must install the module and does not see rules.")
		return
	case !slices.Contains(creatableKinds, b.Type):
		p.refuseBlock(b, append([]string{"when"}, creatableKinds...))
		return
	case len(b.Labels) != labels:
		p.fail(b.DefRange(), "Wrong number of labels", fmt.Sprintf("As in a configuration file, the number of labels of %s is %d.", b.Type, labels))
		return
	}

	alias := ""
	if attr := b.Body.Attributes["alias"]; attr != nil && b.Type == "provider" {
		v, _ := tree.Constant(attr.Expr)
		alias, _ = tree.AsText(v)
	}
	c := &creation{Author: p.author(b), identity: identify(b.Type, b.Labels, alias), header: text.Header(b.Type, b.Labels), body: p.bodyValue(b)}
	if c.body.UsesOld() {
		p.fail(b.DefRange(), "No old value", "A block that a rule creates has nothing for tap.old to stand for.")
	}
	r.creations = append(r.creations, c)
}
