package patcher

import "strings"

func runMove(e *editor, _ *place) error { return move(e, e.root, e.op.from, e.op.path) }

// move removes and then adds, so the destination is looked up in what remains.
func move(e *editor, root *place, from, to []segment) error {
	source, err := root.locate(from)
	if err != nil {
		return err
	}
	if before, err := root.resolve(to, false); len(before) > 1 {
		return ambiguousMove(before)
	} else if err == nil && len(before) == 1 {
		switch target := before[0]; {
		case target.String() == source.String() && len(target.rest) == 0:
			return nil
		case strings.HasPrefix(target.String()+"/", source.String()+"/"):
			return fail("Invalid move", "%s cannot move into itself.", source)
		}
	}
	cargo, err := source.lift()
	if err != nil {
		return err
	}
	source.in.remove(e, source.key)
	after, err := root.resolve(to, !cargo.nodes[0].isBody)
	if err != nil {
		return err
	}
	if len(after) != 1 {
		return ambiguousMove(after)
	}
	return cargo.drop(e, after[0])
}

func ambiguousMove(places []*place) error {
	return fail("Ambiguous path", "move needs one destination, and the path selects %d.", len(places))
}
