package tree

import "github.com/zclconf/go-cty/cty"

// An Answer is what the text alone can tell.
type Answer uint8

// Answers are ordered, so that min is "and" and max is "or".
const (
	No Answer = iota
	Undecided
	Yes
)

// AnswerOf turns a bool into an Answer.
func AnswerOf(b bool) Answer {
	if b {
		return Yes
	}
	return No
}

// Equal compares as RFC 6902 does: numbers by value, objects in any order.
func Equal(a, b Element) Answer {
	if !a.Exists() || !b.Exists() {
		return No
	}
	if a.hidesItems() || b.hidesItems() {
		return equalOpaque(a.Expr, b.Expr)
	}
	inA, inB := a.Container(), b.Container()
	if inA == nil && inB == nil {
		return AnswerOf(equalScalars(a.Expr, b.Expr))
	}
	if inA == nil || inB == nil || inA.IsList() != inB.IsList() {
		return No
	}

	keys := inA.Keys()
	result := AnswerOf(len(keys) == inB.Size())
	for i := 0; i < len(keys) && result != No; i++ {
		result = min(result, Equal(inA.Get(keys[i]), inB.Get(keys[i])))
	}
	return result
}

// hidesItems reports whether only the engine can tell which items el has.
func (el Element) hidesItems() bool { return el.Expr.IsOpaque() || el.Expr.HasComputedKey() }

func equalScalars(a, b *Node) bool {
	x, _ := a.scalar()
	y, _ := b.scalar()
	if x.Type() == cty.Number && y.Type() == cty.Number {
		return x.AsBigFloat().Cmp(y.AsBigFloat()) == 0
	}
	return x.RawEquals(y)
}

func equalOpaque(a, b *Node) Answer {
	switch {
	case a == nil || b == nil:
		return Undecided
	case a.role == references && a.IsLeaf():
		return AnswerOf(a.Spelling() == b.Spelling())
	case a.Native() == b.Native():
		return Yes
	default:
		return Undecided
	}
}

// HasField reports whether el is an object or a body whose field passes a test.
func (el Element) HasField(name string, test func(*Node) Answer) Answer {
	if el.hidesItems() {
		return Undecided
	}
	in := el.Container()
	if in == nil || in.IsList() || in.Get(name).Expr == nil {
		return No
	}
	return test(in.Get(name).Expr)
}

// Reads reports whether n is a string, number, bool or reference whose text passes a test.
func (n *Node) Reads(test func(string) bool) Answer {
	switch {
	case n.IsOpaque() && n.role == references:
		return AnswerOf(test(n.Spelling()))
	case n.IsOpaque():
		return Undecided
	}
	spelt, ok := n.Text()
	return AnswerOf(ok && test(spelt))
}
