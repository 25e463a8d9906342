package tree

import (
	"sync/atomic"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// A rule can double a value each time that it runs, so growth has limits.
const (
	MaxBlockGrowth = 1 * text.Mebibyte   // what rules may add to one block
	MaxTotalGrowth = 128 * text.Mebibyte // and to the whole configuration
)

// Growth counts the bytes that rules have added to one block.
type Growth struct {
	Block int
	Total *atomic.Int64 // shared by all blocks of the configuration
}

// Add counts more bytes, and fails if that passes a limit.
func (g *Growth) Add(bytes int) error {
	g.Block += bytes
	total := g.Total.Add(int64(bytes))
	switch {
	case total > MaxTotalGrowth:
		return TooLarge("rules have added more than the limit of %d MiB to the configuration.", MaxTotalGrowth/text.Mebibyte)
	case g.Block > MaxBlockGrowth:
		return TooLarge("rules have added more than the limit of %d MiB to the block.", MaxBlockGrowth/text.Mebibyte)
	default:
		return nil
	}
}

func (g *Growth) subtract(bytes int) {
	g.Block -= bytes
	g.Total.Add(int64(-bytes))
}

// An Editor makes one operation's edits to one block. All new text passes through
// it, so that it is attributed and counted.
type Editor struct {
	Author  *text.Author
	Growth  *Growth
	Changed bool // whether any edit has made a difference
}

func (e *Editor) span(source string) span { return span{text: source, by: e.Author} }

// fit rewrites v for the place under key in holder: in its syntax, with its line
// ends, and on a line with the given indentation. lineEnds says whether a line end
// will follow it.
func (e *Editor) fit(v, holder *Node, key, indent string, lineEnds bool) (*Node, error) {
	n := &Node{doc: holder.doc, json: holder.json, role: holder.roleOf(key), indent: indent}
	var source string
	switch {
	case holder.json && n.role == verbatim && v.needsEngine():
		return nil, Fail("Constant required", "%s takes no expression.", key)
	case holder.json:
		source = v.labelledJSON(n.role)
	case v.IsBody && v.json:
		return nil, Fail("Blocks of different syntax", "a block of a JSON file cannot move to a file in native syntax.")
	case v.IsBody:
		source = v.Source()
		n.IsBody = true
		n.Labels = v.Labels
	default:
		source = text.Enclosed(v.Native(), lineEnds)
	}
	n.span = e.span(text.Reindent(source, v.indent, indent, holder.eol()))

	if err := e.Growth.Add(len(n.text)); err != nil {
		return nil, err
	}
	return n, n.CheckNesting()
}

// CheckNesting fails if the text of a new node is too deep to be parsed.
func (n *Node) CheckNesting() error {
	if excess := text.NestingExcess(n.text, n.json); excess != "" {
		return TooLarge("the result has %s.", excess)
	}
	return nil
}
