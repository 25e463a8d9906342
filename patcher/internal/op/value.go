package op

import (
	"errors"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A Value is source text that a rule writes. It may have holes: references to
// tap.old, tap.name, tap.type or tap.env.NAME, which are filled in for each place.
type Value struct {
	node      *tree.Node
	template  template
	usesOld   bool
	usesBlock bool // tap.old, tap.name or tap.type
	secrets   []string
}

// A template is a part of a value's text, with the gaps in it. Gaps inside a try belong to
// that call's arguments.
type template struct {
	text.Extent
	gaps []gap // in order
}

// A gap is text to be replaced: a hole, or a call of try that has holes in it.
type gap struct {
	text.Extent
	hole      *hole
	arguments []template // of try
}

type hole struct {
	name   string          // "old", "name", "type" or "env"
	env    string          // the variable's value
	unset  *hcl.Diagnostic // for a variable that has none
	indent string          // of its line
	// isSequence is set where the hole is all of a "${…}" in a quoted template, so
	// that plain text can stand in place of both.
	isSequence bool
}

// A missingError says that there is nothing to fill a hole with. It makes try go
// on to its next argument.
type missingError struct{ error }

func (e missingError) Unwrap() error { return e.error }

func isMissing(err error) bool {
	_, ok := errors.AsType[missingError](err)
	return ok
}

// Secrets returns the environment values that v uses as keys. A failure can name a key, so
// these values must be removed from its message.
func (v *Value) Secrets() []string { return v.secrets }

// At returns the value for the place p in a block. The caller must not edit it.
func (v *Value) At(block Block, p *tree.Place) (*tree.Node, error) {
	if len(v.template.gaps) == 0 {
		return v.node, nil
	}
	f := filler{source: v.node.Source(), block: block, place: p}
	filled, err := f.fill(v.template)
	if err != nil {
		return nil, err
	}
	n := v.node.WithSource(filled)
	return n, n.CheckNesting()
}

// Text spells a string, number or bool that is the same for every block.
func (v *Value) Text() (string, bool) {
	if v.usesBlock {
		return "", false
	}
	n, err := v.At(Block{}, nil)
	if err != nil {
		return "", false
	}
	return n.Text()
}

// A filler fills in a value's holes for one place.
type filler struct {
	source string
	block  Block
	place  *tree.Place
}

// plainString matches a literal whose text means the same inside any other.
var plainString = regexp.MustCompile(`^"[\w./:@=+-]+"$`)

func (f filler) fill(t template) (string, error) {
	var out strings.Builder
	at := t.Start
	for _, g := range t.gaps {
		filling, err := f.fillGap(g)
		if err != nil {
			return "", err
		}
		if g.hole != nil && g.hole.isSequence && plainString.MatchString(filling) {
			g.Start -= len("${")
			g.End += len("}")
			filling = strings.Trim(filling, `"`)
		}
		out.WriteString(f.source[at:g.Start])
		out.WriteString(filling)
		at = g.End
		if out.Len() > text.MaxParsedSize {
			return "", errValueTooLarge
		}
	}
	out.WriteString(f.source[at:t.End])
	return out.String(), nil
}

var errValueTooLarge = tree.TooLarge("the value has grown past the limit of %d MiB.", text.MaxParsedSize/text.Mebibyte)

func (f filler) fillGap(g gap) (string, error) {
	if g.hole == nil {
		return f.fillTry(g)
	}
	switch g.hole.name {
	case "env":
		if unset := g.hole.unset; unset != nil {
			return "", missingError{tree.Fail(unset.Summary, "the value has no fallback. %s", unset.Detail)}
		}
		return text.Quote(g.hole.env), nil
	case "name":
		return text.Quote(f.block.Name), nil
	case "type":
		return text.Quote(f.block.Type), nil
	default:
		return f.old(g.hole.indent)
	}
}

func (f filler) old(indent string) (string, error) {
	switch p := f.place; {
	case len(p.Rest) > 0:
		return "", p.Reached()
	case p.Expr != nil:
		return p.Expr.Operand(indent), nil
	case p.Exists():
		return "", tree.Fail("No old value", "tap.old stands for an expression, and the path leads to a block.")
	default:
		return "", missingError{tree.Fail("No old value", "there is no %s for tap.old to stand for. A when block can test for it.", p)}
	}
}

// fillTry writes a call of try without the arguments whose holes cannot be filled. If the
// engine would have nothing left to try, it writes the remaining argument alone. The result
// can then stand where only a constant may.
func (f filler) fillTry(call gap) (string, error) {
	var kept []string
	var missing error
	size := 0
	for _, argument := range call.arguments {
		filled, err := f.fill(argument)
		if isMissing(err) {
			missing = err
			continue
		}
		if err != nil {
			return "", err
		}
		size += len(filled)
		if size > text.MaxParsedSize {
			return "", errValueTooLarge
		}
		kept = append(kept, text.Enclosed(filled, false))
	}
	if len(kept) == 0 {
		return "", missing
	}

	first := tree.Expression(kept[0])
	if err := first.CheckNesting(); err != nil {
		return "", err
	}
	if len(kept) == 1 || first.IsData() {
		return first.Operand(""), nil
	}
	return "try(" + strings.Join(kept, ", ") + ")", nil
}
