package change

import (
	"maps"
	"slices"
)

// An Order says which resource blocks the engine waits for before it changes another. It has
// an entry, by address without instance keys, for each package and for all that those wait for.
type Order map[string]Upstream

// Upstream is what one block waits for directly.
type Upstream struct {
	Blocks     []string
	Incomplete bool // there may be more: a local value could not be followed
}

// A Wait says whether the engine holds one resource's change back until another's is made.
type Wait int

// The answers of [Order.Waits].
const (
	DoesNotWait Wait = iota
	MayWait          // the configuration's text was not at hand
	Waits
)

// Waits reports whether the resource at an address waits for another, through references or depends_on.
func (o Order) Waits(address, other string) Wait {
	if Block(address) == Block(other) {
		return DoesNotWait // instances of one block cannot refer to each other
	}
	switch blocks, incomplete := o.Awaited(address); {
	case blocks[Block(other)]:
		return Waits
	case incomplete:
		return MayWait
	}
	return DoesNotWait
}

// Awaited returns all the blocks that the resource at an address waits for, and whether there may be more.
func (o Order) Awaited(address string) (blocks map[string]bool, incomplete bool) {
	blocks = map[string]bool{}
	for queue := []string{Block(address)}; len(queue) > 0; queue = queue[1:] {
		upstream := o[queue[0]]
		incomplete = incomplete || upstream.Incomplete
		for _, block := range upstream.Blocks {
			if !blocks[block] {
				blocks[block] = true
				queue = append(queue, block)
			}
		}
	}
	return blocks, incomplete
}

// order returns what the packages wait for. That matters only if one of them changes.
func (g *Graph) order(packages []Package) Order {
	if !slices.ContainsFunc(packages, func(p Package) bool { return p.CallsProvider() }) {
		return nil
	}
	var queue []string
	for _, p := range packages {
		queue = append(queue, Block(p.Address))
	}
	order := Order{}
	for ; len(queue) > 0; queue = queue[1:] {
		if _, done := order[queue[0]]; !done {
			order[queue[0]] = g.upstream(queue[0])
			queue = append(queue, order[queue[0]].Blocks...)
		}
	}
	return order
}

func (g *Graph) upstream(block string) Upstream {
	s, r := g.find(block)
	w := g.newWalk()
	w.dependsOn(s, r, orderOnly)
	w.expression(s, r.CountExpression, nil, orderOnly)
	w.expression(s, r.ForEachExpression, nil, orderOnly)
	w.body(s, r.Expressions, orderOnly)
	for _, provisioner := range r.Provisioners {
		if provisioner != nil {
			w.body(s, provisioner.Expressions, orderOnly)
		}
	}
	for ; s.parent != nil; s = s.parent {
		w.expression(s.parent, s.call.CountExpression, nil, orderOnly)
		w.expression(s.parent, s.call.ForEachExpression, nil, orderOnly)
	}
	return Upstream{Blocks: slices.Sorted(maps.Keys(w.reached)), Incomplete: w.incomplete || g.plan.Config == nil}
}
