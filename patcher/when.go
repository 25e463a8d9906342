package patcher

import (
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A condition is a when block. Exactly one of its tests is set.
type condition struct {
	subject hcl.Range
	path    []segment
	exists  *bool
	equals  *value
	matches *regexp.Regexp
}

func (rp *ruleParser) parseCondition(b *hclsyntax.Block) *condition {
	args := rp.arguments(b, []string{"path"}, []string{"equals", "matches", "exists"})
	rp.noBlocks(b.Body.Blocks)
	if args["path"] == nil {
		return nil
	}
	if len(args) != 2 {
		rp.fail(b.DefRange(), "Invalid condition", "A when block takes a path and one of equals, matches and exists.")
		return nil
	}
	c := &condition{subject: args["path"].Expr.Range(), path: rp.path(args["path"]), exists: decode[bool](rp, args["exists"])}
	if attr := args["equals"]; attr != nil {
		c.equals = rp.parseValue(attr.Expr, attr.Expr.Range())
	}
	if pattern := decode[string](rp, args["matches"]); pattern != nil {
		var err error
		if c.matches, err = regexp.Compile(*pattern); err != nil {
			rp.fail(args["matches"].Expr.Range(), "Invalid regular expression", "matches takes RE2 syntax: "+err.Error()+".")
		}
	}
	if c.exists == nil && c.equals == nil && c.matches == nil && !rp.diags.HasErrors() {
		rp.fail(b.DefRange(), "Invalid condition", "Neither exists nor matches can be null.")
	}
	return c
}

// holds reports whether all conditions do. One that is false settles the matter,
// so a condition can protect another that the text could not decide.
func holds(conditions []*condition, t *target, root *place) (bool, *condition, error) {
	var open *condition
	var why error
	for _, c := range conditions {
		if ok, err := c.holds(t, root); err == nil && !ok {
			return false, nil, nil
		} else if err != nil && open == nil {
			open, why = c, err
		}
	}
	return open == nil, open, why
}

// holds tests the elements that the path selects. One that passes is enough.
func (c *condition) holds(t *target, root *place) (bool, error) {
	places, err := root.resolve(c.path, false)
	if err != nil {
		return false, err
	}
	wanted := c.exists == nil || *c.exists
	for _, p := range places {
		result, failed := c.test(t, p)
		switch {
		case failed != nil:
			return false, failed
		case result == yes:
			return wanted, nil
		case result == undecided && !p.exists():
			err = undecidable(p.up, "has a key that only the engine can evaluate, so the condition has no answer")
		case result == undecided:
			err = undecidable(p, "is an expression that only the engine can evaluate, so the condition has no answer")
		}
	}
	return !wanted, err
}

func (c *condition) test(t *target, p *place) (answer, error) {
	switch {
	case !p.exists() && p.up.expr.hasComputedKey() || len(p.rest) > 0 && p.expr.isOpaque():
		return undecided, nil
	case !p.exists() || len(p.rest) > 0:
		return no, nil
	case c.equals != nil:
		v, err := c.equals.at(t, p)
		return equal(p.element, element{expr: v}), err
	case c.matches == nil:
		return yes, nil
	case p.expr.isOpaque() && p.expr.role == references:
		return answerOf(c.matches.MatchString(p.expr.spelling())), nil
	case p.expr.isOpaque():
		return undecided, nil
	}
	v, _ := p.expr.scalar()
	text, ok := asText(v)
	return answerOf(ok && c.matches.MatchString(text)), nil
}
