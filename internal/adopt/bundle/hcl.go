package bundle

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// IsHCL reports whether a file is in UDS CLI's HCL format, going by its name.
func IsHCL(name string) bool { return filepath.Ext(name) == ".hcl" }

// An hclFile is a bundle, a configuration or a file of defaults that parses, within the limits.
type hclFile struct {
	root Field
	body *hclsyntax.Body
}

func parseHCL(f file) (hclFile, error) {
	if err := checkNesting(f); err != nil {
		return hclFile{}, err
	}
	parsed, diags := hclsyntax.ParseConfig(f.text, f.root.file, hcl.InitialPos)
	if diags.HasErrors() {
		// The detail can quote the file, which may hold a secret.
		return hclFile{}, f.root.onLineOf(diags[0].Subject).Errorf("it is not valid HCL: %s", diags[0].Summary)
	}
	h := hclFile{f.root, parsed.Body.(*hclsyntax.Body)}
	h.root.syntax = h.body
	limitWork(h.body)
	return h, nil
}

// scope returns what the expressions of any of the files can use: the function file.
func (h hclFile) scope() *hcl.EvalContext {
	return &hcl.EvalContext{Functions: map[string]function.Function{"file": h.fileFunction(unchanged)}}
}

func unchanged(value cty.Value) cty.Value { return value }

// fileFunction returns a function that reads a file beside this one, and passes its text through finish.
func (h hclFile) fileFunction(finish func(cty.Value) cty.Value) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "path", Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			// The name is not shown: by mistake it may be the secret that the file should hold.
			text, err := readFile(h.root.beside(args[0].AsString()))
			if err != nil {
				return cty.NilVal, fmt.Errorf("the file that it names cannot be read: %w", err)
			}
			if !utf8.Valid(text) {
				return cty.NilVal, errors.New("the file that it names is not UTF-8 text")
			}
			return finish(cty.StringVal(string(text))), nil
		},
	})
}

func (h hclFile) decode(scope *hcl.EvalContext, into any) error {
	return h.errorOf(gohcl.DecodeBody(h.body, scope, into))
}

// errorOf names the field and the cause of the first diagnostic, if there is one.
func (h hclFile) errorOf(diags hcl.Diagnostics) error {
	if !diags.HasErrors() {
		return nil
	}
	first := diags[0]
	field := h.root.around(first.Subject)
	if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](first); ok && call.FunctionCallError() != nil {
		return field.Errorf("%w", call.FunctionCallError())
	}
	if first.Expression != nil {
		return field.Errorf("it cannot be worked out: %s", first.Summary) // the detail can quote a value
	}
	return field.Errorf("%s", first.Detail)
}

// skipped returns the arguments and blocks of an HCL body for which a struct has no place.
func skipped(body Field, known any, reason string) []Ignored {
	schema, _ := gohcl.ImpliedBodySchema(known)
	var ignored []Ignored
	for _, m := range body.members() {
		_, isBlock := m.syntax.(*hclsyntax.Body)
		asBlock := slices.ContainsFunc(schema.Blocks, func(b hcl.BlockHeaderSchema) bool { return b.Type == m.kind })
		asArgument := slices.ContainsFunc(schema.Attributes, func(a hcl.AttributeSchema) bool { return a.Name == m.kind })
		switch {
		case isBlock && asArgument:
			ignored = append(ignored, Ignored{body.enter(m), "it is written as a block, and UDS CLI reads only " + m.kind + " = ..."})
		case isBlock && !asBlock, !isBlock && !asArgument:
			ignored = append(ignored, Ignored{body.enter(m), reason})
		}
	}
	return ignored
}
