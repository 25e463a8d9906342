package tfconfig

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/patcher"
)

// An Index looks things up in a tree of modules. It parses a file only once it
// may hold what is asked for, and passes over what does not parse. It is not safe for concurrent use.
type Index struct {
	modules map[string]patcher.Module // by call path
	parsed  map[string]hcl.Blocks     // by file name
}

// NewIndex returns an index of the modules.
func NewIndex(modules []patcher.Module) *Index {
	x := &Index{modules: map[string]patcher.Module{}, parsed: map[string]hcl.Blocks{}}
	for _, m := range modules {
		m.Files = MergeOrder(m.Files)
		for _, call := range m.Calls {
			x.modules[call] = m
		}
	}
	return x
}

var topLevel = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "output", LabelNames: []string{"name"}},
	{Type: "locals"},
	{Type: "terraform"},
}}

// blocks returns a module's top-level blocks of one type and labels, overrides last.
func (x *Index) blocks(calls []string, blockType string, labels ...string) hcl.Blocks {
	var found hcl.Blocks
	for _, f := range x.modules[strings.Join(calls, ".")].Files {
		if _, done := x.parsed[f.Name]; !done && !mentions(f.Text, append([]string{blockType}, labels...)) {
			continue
		}
		for _, block := range x.parse(f) {
			if block.Type == blockType && slices.Equal(block.Labels, labels) {
				found = append(found, block)
			}
		}
	}
	return found
}

func mentions(text []byte, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(text, []byte(word)) })
}

func (x *Index) parse(f patcher.File) hcl.Blocks {
	blocks, done := x.parsed[f.Name]
	if done {
		return blocks
	}
	body, _ := ParseFile(f.Name, f.Text)
	content, _, _ := body.PartialContent(topLevel)
	x.parsed[f.Name] = content.Blocks
	return content.Blocks
}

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

// Position returns where the resource is declared. It is zero if the configuration no longer has it.
func (x *Index) Position(address string) guard.Position {
	a, _ := ParseAddress(address)
	blocks := x.blocks(a.Calls, "resource", a.Type, a.Name)
	if len(blocks) == 0 {
		return guard.Position{}
	}
	name := blocks[0].LabelRanges[1] // in JSON, the block itself starts at a brace
	return guard.Position{File: name.Filename, Line: name.Start.Line}
}
