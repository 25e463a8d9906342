package patcher

import (
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/internal/unreleased"
	"github.com/tapguard/tapguard/patcher/internal/op"
)

const invalidCondition = "Invalid condition"

// parseCondition adds a when block to r. A condition on the workspace or the environment is
// the same for every block, so it is decided here.
func (p *parser) parseCondition(r *rule, b *hclsyntax.Block) {
	p.checkLabels(b, 0)
	p.refuseBlocks(b.Body.Blocks)
	c := &condition{declared: b.DefRange()}
	var holds bool
	switch attrs := b.Body.Attributes; {
	case attrs["workspace"] != nil:
		holds = p.workspaceHolds(b)
	case attrs["env"] != nil:
		holds = p.environmentHolds(c, b)
		r.noteSwitch(c, holds)
	case r.kind == "create":
		p.fail(c.declared, invalidCondition, "A create block patches no block, so its conditions take workspace or env.")
		return
	default:
		p.parsePathCondition(r, c, b)
		return
	}
	if !holds && r.ruledOutBy == nil {
		r.ruledOutBy = c
	}
}

// noteSwitch adds one condition on the environment to what the earlier ones made of the rule.
func (r *rule) noteSwitch(c *condition, holds bool) {
	switch {
	case !holds || r.switched == unreleased.Off:
		r.switched = unreleased.Off
	case c.exists != nil && !*c.exists || r.switched == unreleased.OnByDefault:
		r.switched = unreleased.OnByDefault
	default:
		r.switched = unreleased.On
	}
}

func (p *parser) workspaceHolds(b *hclsyntax.Block) bool {
	attr := p.arguments(b, []string{"workspace"}, nil)["workspace"]
	before := len(p.diags)
	names := p.globs(attr)
	switch {
	case len(p.diags) > before:
	case names == nil:
		p.fail(attr.Expr.Range(), invalidCondition, "workspace needs at least one name or glob.")
	case p.inputs.Workspace == "":
		p.fail(attr.Expr.Range(), invalidCondition, "This program does not tell rules its workspace.")
	}
	return names.match(p.inputs.Workspace)
}

func (p *parser) environmentHolds(c *condition, b *hclsyntax.Block) bool {
	args := p.arguments(b, []string{"env"}, []string{"equals", "matches", "exists"})
	if len(args) != 2 {
		p.fail(c.declared, invalidCondition, "A when block takes env and one of equals, matches and exists.")
		return false
	}
	name, _ := p.requiredString(args["env"])
	value, isSet := p.inputs.LookupEnv(name)
	p.parseTest(c, args)
	switch {
	case c.exists != nil:
		return isSet == *c.exists
	case c.matches != nil:
		return isSet && c.matches.MatchString(value)
	case c.equals != nil:
		wanted, ok := p.textOf(c.equals, args["equals"])
		return ok && isSet && value == wanted
	default:
		return false
	}
}

// textOf returns the text of a value that an environment variable is compared with.
func (p *parser) textOf(v *op.Value, attr *hclsyntax.Attribute) (string, bool) {
	if unset := v.Unset(); unset != nil {
		for _, d := range unset {
			delete(p.unset, d) // This error stays even if the rule is off, since the condition needs the variable.
		}
		return "", false
	}
	spelt, ok := v.Text()
	if !ok {
		p.fail(attr.Expr.Range(), "Constant required", "Beside env, equals takes a string, number or bool that is written out, or tap.env.NAME.")
	}
	return spelt, ok
}

func (p *parser) parsePathCondition(r *rule, c *condition, b *hclsyntax.Block) {
	args := p.arguments(b, []string{"path"}, []string{"equals", "matches", "exists", "in_schema"})
	if args["path"] == nil {
		return
	}
	if len(args) != 2 {
		p.fail(c.declared, invalidCondition, "A when block takes a path and one of equals, matches, exists and in_schema.")
		return
	}
	c.subject = args["path"].Expr.Range()
	c.path = p.path(args["path"])
	p.parseTest(c, args)
	if c.inSchema != nil && !hasType(r.kind) {
		p.fail(args["in_schema"].NameRange, invalidCondition, "Only resource, data, ephemeral and provider blocks have a provider's schema.")
	}

	// Conditions on the schema come last, so that it is read only if they matter.
	at := slices.IndexFunc(r.conditions, func(other *condition) bool { return other.inSchema != nil })
	if at < 0 || c.inSchema != nil {
		at = len(r.conditions)
	}
	r.conditions = slices.Insert(r.conditions, at, c)
}

// parseTest reads the one test among args.
func (p *parser) parseTest(c *condition, args hclsyntax.Attributes) {
	c.exists = decode[bool](p, args["exists"])
	c.inSchema = decode[bool](p, args["in_schema"])
	if attr := args["equals"]; attr != nil {
		c.equals = p.expressionValue(attr)
	}
	pattern := decode[string](p, args["matches"])
	if pattern != nil {
		matches, err := regexp.Compile(*pattern)
		if err != nil {
			p.fail(args["matches"].Expr.Range(), "Invalid regular expression", "matches takes RE2 syntax: "+err.Error()+".")
		}
		c.matches = matches
	}
	if c.exists == nil && c.inSchema == nil && c.equals == nil && c.matches == nil && !p.diags.HasErrors() {
		p.fail(c.declared, invalidCondition, "Only equals can be null.")
	}
}
