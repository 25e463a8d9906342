package tree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// A computedKey is an object's key that only the engine can evaluate, such as
// (var.name). It may turn out to be a key that a rule edits, and of two equal keys
// the later one wins. A computedKey is never changed.
type computedKey struct {
	expr           string   // in native syntax, as the user wrote it
	length         int      // of the key's present text in the file
	prefix, suffix string   // what a template is sure to start and end with
	excluded       []string // quoted names on which the key has been made to fail
}

func newComputedKey(expr string, length int) *computedKey {
	key := &computedKey{expr: expr, length: length}
	n := Expression(expr)
	n.open()
	if template, ok := withoutParentheses(n.expr).(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 1 {
		key.prefix, _ = constantText(template.Parts[0])
		key.suffix, _ = constantText(template.Parts[len(template.Parts)-1])
	}
	return key
}

// mayBe reports whether the key could be name. It is false for nil.
func (k *computedKey) mayBe(name string) bool {
	return k != nil && strings.HasPrefix(name, k.prefix) && strings.HasSuffix(name, k.suffix) &&
		!slices.Contains(k.excluded, text.Quote(name))
}

// native returns the key's expression, which fails if it yields an excluded name.
func (k *computedKey) native() string {
	if len(k.excluded) == 0 {
		return k.expr
	}
	return fmt.Sprintf("[for key in [%s] : key if !contains([%s], tostring(key))][0]", k.expr, strings.Join(k.excluded, ", "))
}

// rivals returns the items after the last one called name whose keys could be name.
func (n *Node) rivals(name string) []*Item {
	if !n.HasComputedKey() {
		return nil
	}
	var found []*Item
	for _, it := range n.items[n.position(n.find(name))+1:] {
		if it.computed.mayBe(name) {
			found = append(found, it)
		}
	}
	return found
}

// PinKey makes sure that the engine finds at p what is written there. A later computed key of
// the same object, such as (var.name), could turn out to be p's key and win. Each such key is
// rewritten so that the plan fails in that case.
func (p *Place) PinKey(e *Editor) {
	if o, ok := p.In.(object); ok {
		o.pin(e, p.Key)
	}
}

func (o object) pin(e *Editor, name string) {
	for _, it := range o.rivals(name) {
		key := *it.computed
		key.excluded = append(slices.Clip(key.excluded), text.Quote(name))
		written := "(" + key.native() + ")"
		if o.json {
			written = jsonExpression(key.native(), o.role)
		}
		it.key = e.span(written + it.key.text[key.length:])
		key.length = len(written)
		it.computed = &key
		e.Changed = true
	}
}
