package op

import "github.com/tapguard/tapguard/patcher/internal/tree"

func (r *run) remove(p *tree.Place) error {
	atEnd := len(p.Rest) == 0
	absentArgument := !p.Exists() && p.InBody()
	switch {
	case atEnd && p.Exists():
		p.In.Remove(r.editor, p.Key)
		return nil
	case atEnd && absentArgument:
		return nil // a block need not have the attribute
	case !p.Exists() && p.Segment.Filters, !atEnd && p.Rest[0].Selects() && (absentArgument || p.Expr.IsNull()):
		return nil // a selector need not select anything
	default:
		return p.Found()
	}
}
