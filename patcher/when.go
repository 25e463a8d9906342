package patcher

import (
	"fmt"
	"regexp"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher/internal/op"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A condition is a when block. Exactly one of its tests is set.
type condition struct {
	declared hcl.Range
	subject  hcl.Range // the path, which failures point at
	path     tree.Path

	exists   *bool
	inSchema *bool
	equals   *op.Value
	matches  *regexp.Regexp
}

func (c *condition) isFalse() string {
	return fmt.Sprintf("the condition on line %d is false", c.declared.Start.Line)
}

// firstUnmet returns a false condition if there is one. Otherwise it returns a condition that
// cannot be answered, with the reason, or nil if all hold. False comes first so that one
// condition can rule out the blocks on which another has no answer.
func (d *draft) firstUnmet(conditions []*condition) (*condition, error) {
	var unanswered *condition
	var why error
	for _, c := range conditions {
		ok, err := d.holds(c)
		if err == nil && !ok {
			return c, nil
		}
		if err != nil && (unanswered == nil || c.inSchema != nil) {
			unanswered, why = c, err
		}
	}
	return unanswered, why
}

// holds tests the elements that the path selects. One that passes is enough.
func (d *draft) holds(c *condition) (bool, error) {
	if c.inSchema != nil {
		found, err := d.inSchema(c.path)
		return found == *c.inSchema, err
	}
	places, err := d.block.Root.Resolve(c.path)
	if err != nil {
		return false, err
	}

	wanted := c.exists == nil || *c.exists
	var undecided error
	for _, p := range places {
		answer, err := d.test(c, p)
		switch {
		case err != nil:
			return false, err
		case answer == tree.Yes:
			return wanted, nil
		case answer == tree.Undecided && !p.Exists():
			undecided = p.Up.Undecidable("has a key that only the engine can evaluate, so the condition has no answer")
		case answer == tree.Undecided:
			undecided = p.Undecidable("is an expression that only the engine can evaluate, so the condition has no answer")
		}
	}
	return !wanted, undecided
}

func (d *draft) test(c *condition, p *tree.Place) (tree.Answer, error) {
	switch {
	case !p.Exists() && p.Up.Expr.HasComputedKey(), len(p.Rest) > 0 && p.Expr.IsOpaque():
		return tree.Undecided, nil
	case !p.Exists() || len(p.Rest) > 0:
		return tree.No, nil
	case c.equals != nil:
		v, err := c.equals.At(d.block, p)
		return tree.Equal(p.Element, tree.Element{Expr: v}), err
	case c.matches != nil:
		return p.Expr.Reads(c.matches.MatchString), nil
	default:
		return tree.Yes, nil
	}
}
