package op

import (
	"strings"

	"github.com/tapguard/tapguard/patcher/internal/tree"
)

func (r *run) move(*tree.Place) error { return r.moveWithin(r.block.Root, r.From, r.Path) }

// moveWithin removes and then adds, so the destination is looked up in what remains.
func (r *run) moveWithin(root *tree.Place, from, to tree.Path) error {
	source, err := r.locate(root, from)
	if err != nil {
		return err
	}
	// A destination that does not resolve yet may do so after the removal.
	before, _ := root.Resolve(to)
	switch {
	case len(before) > 1:
		return ambiguousMove(before)
	case len(before) == 0:
	case before[0].String() == source.String() && len(before[0].Rest) == 0:
		return nil
	case strings.HasPrefix(before[0].String()+"/", source.String()+"/"):
		return tree.Fail("Invalid move", "%s cannot move into itself.", source)
	}

	c, err := copyOf(source)
	if err != nil {
		return err
	}
	source.In.Remove(r.editor, source.Key)

	resolve := root.ResolveForExpression
	if c.nodes[0].IsBody {
		resolve = root.Resolve
	}
	after, err := resolve(to)
	if err != nil {
		return err
	}
	if len(after) != 1 {
		return ambiguousMove(after)
	}
	r.pinWayTo(after[0])
	return r.place(c, after[0])
}

func ambiguousMove(places []*tree.Place) error {
	return tree.Fail("Ambiguous path", "move needs one destination, and the path selects %d.", len(places))
}
