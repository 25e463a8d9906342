package patcher

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/patcher/internal/op"
	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// arguments returns the attributes of b that are listed, and reports the rest.
func (p *parser) arguments(b *hclsyntax.Block, required, optional []string) hclsyntax.Attributes {
	allowed := slices.Concat(required, optional)
	args := hclsyntax.Attributes{}
	for _, name := range slices.Sorted(maps.Keys(b.Body.Attributes)) {
		attr := b.Body.Attributes[name]
		if slices.Contains(allowed, name) {
			args[name] = attr
		} else {
			p.fail(attr.NameRange, "Unsupported argument", fmt.Sprintf("An argument named %q is not expected here.%s", name, tree.Suggestion(name, allowed)))
		}
	}
	for _, name := range required {
		if args[name] == nil {
			p.fail(b.DefRange(), "Missing required argument", fmt.Sprintf("%s needs a %s.", b.Type, name))
		}
	}
	return args
}

// checkLabels reports a block that has another number of labels than want, which is 0 or 1.
func (p *parser) checkLabels(b *hclsyntax.Block, want int) {
	const summary = "Wrong number of labels"
	switch inConfiguration, _ := text.LabelCount(b.Type); {
	case len(b.Labels) == want:
	case want == 1:
		p.fail(b.DefRange(), summary, fmt.Sprintf(`A %s rule has one label, a type or "*". Names go in name_match.`, b.Type))
	case inConfiguration == 1:
		p.fail(b.DefRange(), summary, fmt.Sprintf("A %s rule has no label. Names go in name_match.", b.Type))
	default:
		p.fail(b.DefRange(), summary, fmt.Sprintf("A %s block has no label.", b.Type))
	}
}

func (p *parser) refuseBlocks(blocks hclsyntax.Blocks) {
	for _, b := range blocks {
		p.refuseBlock(b, nil)
	}
}

func (p *parser) refuseBlock(b *hclsyntax.Block, allowed []string) {
	detail := fmt.Sprintf("A block of type %q is not expected here.%s", b.Type, tree.Suggestion(b.Type, allowed))
	if b.Type == "terraform" {
		detail = "Rules cannot change the terraform block, because init reads it."
	}
	p.fail(b.TypeRange, "Unsupported block type", detail)
}

// decode evaluates a constant argument. It is nil if absent, null or wrong.
func decode[T string | bool | []string](p *parser, attr *hclsyntax.Attribute) *T {
	if attr == nil {
		return nil
	}
	elements, notList := hcl.ExprList(attr.Expr)
	if notList.HasErrors() {
		elements = []hcl.Expression{attr.Expr}
	}
	for _, e := range elements {
		v, _ := tree.Constant(e)
		if _, isText := tree.AsText(v); !isText && !v.IsNull() {
			p.fail(e.Range(), "Constant required", attr.Name+" must be written out. Only value and equals take expressions.")
			return nil
		}
	}

	var v *T
	diags := gohcl.DecodeExpression(attr.Expr, nil, &v)
	p.diags = p.diags.Extend(diags)
	if diags.HasErrors() {
		return nil
	}
	return v
}

// requiredString decodes a string that must not be null.
func (p *parser) requiredString(attr *hclsyntax.Attribute) (string, bool) {
	before := len(p.diags)
	s := decode[string](p, attr)
	if s != nil {
		return *s, true
	}
	if len(p.diags) == before {
		p.fail(attr.Expr.Range(), "Missing required argument", attr.Name+" cannot be null.")
	}
	return "", false
}

// path returns nil after a mistake, and an empty slice for the empty path.
func (p *parser) path(attr *hclsyntax.Attribute) tree.Path {
	syntax := tree.PointerSyntax
	if p.syntax != nil {
		syntax = *p.syntax
	}
	written, ok := p.requiredString(attr)
	if !ok || syntax == unknownSyntax {
		return nil
	}
	path, err := tree.ParsePath(written, syntax)
	if err != nil {
		p.fail(attr.Expr.Range(), "Invalid path", "Here "+err.Error()+".")
	}
	return path
}

// globs decodes a list of globs. It is nil if absent or empty.
func (p *parser) globs(attr *hclsyntax.Attribute) globs {
	list := decode[[]string](p, attr)
	if list == nil || len(*list) == 0 {
		return nil
	}
	p.checkGlobs(*list, attr.Expr.Range())
	return *list
}

func (p *parser) checkGlobs(list []string, at hcl.Range) {
	for _, glob := range list {
		if !isGlob(glob) {
			p.fail(at, "Invalid pattern", fmt.Sprintf("%q is not a glob.", glob))
		}
	}
}

func (p *parser) expressionValue(attr *hclsyntax.Attribute) *op.Value {
	return p.value(attr.Expr, attr.Expr.Range())
}

func (p *parser) bodyValue(b *hclsyntax.Block) *op.Value {
	v := p.value(b.Body, hcl.RangeBetween(b.OpenBraceRange, b.CloseBraceRange))
	v.SetLabels(b.Labels)
	return v
}

func (p *parser) value(syntax hclsyntax.Node, at hcl.Range) *op.Value {
	v, diags := op.ValueParser{Text: p.text, LookupEnv: p.inputs.LookupEnv}.Parse(syntax, at)
	p.diags = p.diags.Extend(diags)
	for _, d := range v.Unset() {
		p.diags = p.diags.Append(d)
		p.unset[d] = true
	}
	return v
}

// author identifies an operation, so that the text which it writes or removes can be traced to
// it.
func (p *parser) author(b *hclsyntax.Block) text.Author {
	p.authors++
	return text.Author{Order: p.authors, Declared: b.DefRange()}
}
