package tfconfig

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/verdict"
	"github.com/tapguard/tapguard/patcher"
)

// An Index looks things up in a tree of modules. It parses a file only once it
// may hold what is asked for, and passes over what does not parse.
type Index struct {
	modules map[string][]*indexedFile // by call path, override files last
	files   map[string]*indexedFile   // by name
}

// An indexedFile is a configuration file that is parsed on first use.
type indexedFile struct {
	patcher.File
	parse func() (hcl.Blocks, hcl.Diagnostics)
}

var topLevel = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "ephemeral", LabelNames: []string{"type", "name"}},
	{Type: "action", LabelNames: []string{"type", "name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "output", LabelNames: []string{"name"}},
	{Type: "check", LabelNames: []string{"name"}},
	{Type: "locals"},
	{Type: "import"},
	{Type: "terraform"},
}}

func newIndexedFile(f patcher.File) *indexedFile {
	return &indexedFile{f, sync.OnceValues(func() (hcl.Blocks, hcl.Diagnostics) {
		body, diags := ParseFile(f.Name, f.Text)
		content, _, more := body.PartialContent(topLevel)
		return content.Blocks, diags.Extend(more)
	})}
}

// blocks returns the top-level blocks that could be parsed.
func (f *indexedFile) blocks() hcl.Blocks {
	blocks, _ := f.parse()
	return blocks
}

// mentions reports whether the file's text has all of the words.
func (f *indexedFile) mentions(words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(f.Text, []byte(word)) })
}

// NewIndex returns an index of the modules.
func NewIndex(modules []patcher.Module) *Index { return new(Index).with(modules) }

// with returns an index of other modules. The two indexes share the files that
// are the same in both, and so the work of parsing them.
func (x *Index) with(modules []patcher.Module) *Index {
	next := &Index{modules: map[string][]*indexedFile{}, files: map[string]*indexedFile{}}
	for _, m := range modules {
		var files []*indexedFile
		for _, f := range mergeOrder(m.Files) {
			indexed := x.files[f.Name]
			if indexed == nil || !bytes.Equal(indexed.Text, f.Text) {
				indexed = newIndexedFile(f)
			}
			next.files[f.Name] = indexed
			files = append(files, indexed)
		}
		for _, call := range m.Calls {
			next.modules[call] = files
		}
	}
	return next
}

// blocks returns a module's top-level blocks of one type and labels, overrides last.
func (x *Index) blocks(calls []string, blockType string, labels ...string) hcl.Blocks {
	var found hcl.Blocks
	for _, f := range x.modules[strings.Join(calls, ".")] {
		if !f.mentions(blockType) || !f.mentions(labels...) {
			continue
		}
		for _, block := range f.blocks() {
			if block.Type == blockType && slices.Equal(block.Labels, labels) {
				found = append(found, block)
			}
		}
	}
	return found
}

// rootBlocks returns the root module's blocks of one type, from the files that have the word mention.
func (x *Index) rootBlocks(blockType, mention string) hcl.Blocks {
	var found hcl.Blocks
	for _, f := range x.modules[""] {
		if f.mentions(mention) {
			found = append(found, f.blocks().OfType(blockType)...)
		}
	}
	return found
}

// rootMentions reports whether a file of the root module has one of the words.
func (x *Index) rootMentions(words ...string) bool {
	return slices.ContainsFunc(x.modules[""], func(f *indexedFile) bool {
		return slices.ContainsFunc(words, func(word string) bool { return f.mentions(word) })
	})
}

// source returns the text in a range of one of the files.
func (x *Index) source(r hcl.Range) string { return string(r.SliceBytes(x.files[r.Filename].Text)) }

// argument returns the expression that the last of the blocks to set it gives an argument, or nil.
func argument(blocks hcl.Blocks, name string) hcl.Expression {
	for _, block := range slices.Backward(blocks) {
		if attribute := Attribute(block.Body, name); attribute != nil {
			return attribute.Expr
		}
	}
	return nil
}

// text returns the value of a constant string, and "" for anything else.
func text(expr hcl.Expression) string {
	if expr == nil {
		return ""
	}
	if v, diags := expr.Value(nil); !diags.HasErrors() && v.IsKnown() && !v.IsNull() && v.Type() == cty.String {
		return v.AsString()
	}
	return ""
}

// Expression returns an argument of a block, in the module that the calls lead to, or nil.
func (x *Index) Expression(calls []string, name, blockType string, labels ...string) hcl.Expression {
	return argument(x.blocks(calls, blockType, labels...), name)
}

// Position returns where the resource is declared. It is zero if the configuration no longer has it.
func (x *Index) Position(address string) verdict.Position {
	a, _ := ParseAddress(address)
	blocks := x.blocks(a.Calls, "resource", a.Type, a.Name)
	if len(blocks) == 0 {
		return verdict.Position{}
	}
	name := blocks[0].LabelRanges[1] // in JSON, the block itself starts at a brace
	return verdict.Position{File: name.Filename, Line: name.Start.Line}
}
