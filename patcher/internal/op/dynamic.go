package op

import "github.com/tapguard/tapguard/patcher/internal/tree"

// warnOfDynamicsAround looks at each block that holds p.
func (r *run) warnOfDynamicsAround(p *tree.Place) {
	if p.Key == tree.ForEachKey {
		p = p.Up // for_each itself is not inside the content
	}
	for outer := p.Up; outer != nil; outer = outer.Up {
		r.warnIfDynamic(outer)
	}
}

// warnIfDynamic is called for a block whose contents are being edited.
func (r *run) warnIfDynamic(p *tree.Place) {
	if p.Body.MayYieldNothing() {
		r.warn(tree.EmptyDynamic, "Dynamic block may yield nothing",
			"%s is a dynamic block, so the operation does nothing while its for_each is empty. "+
				"To be sure of a block, set %[1]s/%s in this rule. If none is needed, set required = false.", p, tree.ForEachKey)
	}
}

// SetsForEach reports whether the operation is aimed at the for_each of a dynamic block.
func (o *Operation) SetsForEach() bool {
	return len(o.Path) > 0 && o.Path[len(o.Path)-1].Name == tree.ForEachKey
}
