package tfconfig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/patcher"
)

// KeepModulePath returns the text of a file in which path.module gives dir, wherever
// the engine loads the file from. It adds no line.
//
// Each path.module becomes [path.module, "DIR"][1]. The string alone would not do,
// because the engine refuses a condition that refers to nothing.
func KeepModulePath(f patcher.File, dir string) []byte {
	if !bytes.Contains(f.Text, []byte("module")) && !bytes.Contains(f.Text, []byte(`\u`)) {
		return f.Text
	}
	if strings.HasSuffix(f.Name, ".json") {
		return keepModulePathInJSON(f, dir)
	}
	file, diags := hclsyntax.ParseConfig(f.Text, f.Name, hcl.InitialPos)
	if diags.HasErrors() {
		return f.Text // The engine reports them.
	}
	var references []hcl.Traversal
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		references = append(references, evaluatedReferences(block)...)
	}
	return wrapModulePaths(f.Text, references, dir)
}

// evaluatedReferences returns the references in a block that the engine takes the
// value of. A variable of a for expression is no reference, even if it is named path.
func evaluatedReferences(block *hclsyntax.Block) []hcl.Traversal {
	var references []hcl.Traversal
	for name, attribute := range block.Body.Attributes {
		listsNames := name == "depends_on" && block.Type != "locals" || name == "ignore_changes" && block.Type == "lifecycle"
		if !listsNames {
			references = append(references, attribute.Expr.Variables()...)
		}
	}
	for _, nested := range block.Body.Blocks {
		references = append(references, evaluatedReferences(nested)...)
	}
	return references
}

// wrapModulePaths rewrites those of the references in text that start with path.module.
func wrapModulePaths(text []byte, references []hcl.Traversal, dir string) []byte {
	var places []hcl.Range
	for _, reference := range references {
		if reference.RootName() != "path" || len(reference) < 2 {
			continue
		}
		if step, ok := reference[1].(hcl.TraverseAttr); ok && step.Name == "module" {
			places = append(places, reference[:2].SourceRange())
		}
	}
	slices.SortFunc(places, func(a, b hcl.Range) int { return a.Start.Byte - b.Start.Byte })

	quoted := hclwrite.TokensForValue(cty.StringVal(dir)).Bytes()
	var out []byte
	copied := 0
	for _, place := range places {
		out = fmt.Appendf(out, "%s[%s, %s][1]", text[copied:place.Start.Byte], place.SliceBytes(text), quoted)
		copied = place.End.Byte
	}
	return append(out, text[copied:]...)
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

func keepModulePathInJSON(f patcher.File, dir string) []byte {
	literals := literalArguments(f)
	var out []byte
	copied := 0
	for _, at := range jsonString.FindAllIndex(f.Text, -1) {
		var template string
		if json.Unmarshal(f.Text[at[0]:at[1]], &template) != nil || !strings.Contains(template, "module") {
			continue
		}
		expr, diags := hclsyntax.ParseTemplate([]byte(template), f.Name, hcl.InitialPos)
		if diags.HasErrors() || slices.ContainsFunc(literals, func(r hcl.Range) bool { return r.ContainsOffset(at[0]) }) {
			continue
		}
		if wrapped := string(wrapModulePaths([]byte(template), expr.Variables(), dir)); wrapped != template {
			quoted, _ := json.Marshal(wrapped) // A string always marshals.
			out = append(append(out, f.Text[copied:at[0]]...), quoted...)
			copied = at[1]
		}
	}
	return append(out, f.Text[copied:]...)
}

// literalArguments returns the parts of a JSON file whose strings are plain text, and not templates.
func literalArguments(f patcher.File) []hcl.Range {
	var literals []hcl.Range
	blocks := newIndexedFile(f).blocks()
	for _, block := range slices.Concat(blocks.OfType("variable"), blocks.OfType("output")) {
		for _, name := range []string{"default", "description"} {
			if attribute := Attribute(block.Body, name); attribute != nil {
				literals = append(literals, attribute.Expr.Range())
			}
		}
	}
	return literals
}
