package bundle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A member is an argument or a block of an HCL body, or an item of an object.
type member struct {
	kind   string // its name without the labels, such as "package"
	name   string // such as "package.core"
	extent hcl.Range
	syntax hclsyntax.Node
}

// members returns those of a field in an HCL file, in the order of the file.
func (f Field) members() []member {
	var members []member
	switch syntax := f.syntax.(type) {
	case *hclsyntax.Body:
		for name, attribute := range syntax.Attributes {
			members = append(members, member{name, name, attribute.Range(), asWritten(attribute.Expr)})
		}
		for _, block := range syntax.Blocks {
			name := strings.Join(append([]string{block.Type}, block.Labels...), ".")
			members = append(members, member{block.Type, name, block.Range(), block.Body})
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range syntax.Items {
			key, diags := item.KeyExpr.Value(nil)
			if !diags.HasErrors() && key.Type() == cty.String && !key.IsNull() {
				extent := hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
				members = append(members, member{key.AsString(), key.AsString(), extent, item.ValueExpr})
			}
		}
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.extent.Start.Byte, b.extent.Start.Byte) })
	return members
}

func (f Field) enter(m member) Field {
	child := f.named(m.name)
	child.line = m.extent.Start.Line
	child.syntax = m.syntax
	return child
}

// fields returns every member by its name. It takes less time than a call of Key for each.
func (f Field) fields() map[string]Field {
	fields := map[string]Field{}
	for _, m := range f.members() {
		fields[m.name] = f.enter(m)
	}
	return fields
}

// around returns the innermost field that holds a range of the file, with the range's own line.
func (f Field) around(subject *hcl.Range) Field {
	for _, m := range f.members() {
		if subject != nil && m.extent.ContainsPos(subject.Start) {
			return f.enter(m).around(subject)
		}
	}
	return f.onLineOf(subject)
}

func (f Field) onLineOf(subject *hcl.Range) Field {
	if subject != nil {
		f.line = subject.Start.Line
	}
	return f
}
