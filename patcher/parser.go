package patcher

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A ruleParser reads on after a mistake, so that one run shows them all.
type ruleParser struct {
	inputs        Inputs
	diags         hcl.Diagnostics
	operations    int // read so far
	unknownSyntax []hcl.Range

	// Of the current file.
	name, text string
	settings
}

// arguments returns the attributes of b that are listed, and reports the rest.
func (rp *ruleParser) arguments(b *hclsyntax.Block, required, optional []string) hclsyntax.Attributes {
	allowed, args := slices.Concat(required, optional), hclsyntax.Attributes{}
	for _, name := range slices.Sorted(maps.Keys(b.Body.Attributes)) {
		if attr := b.Body.Attributes[name]; slices.Contains(allowed, name) {
			args[name] = attr
		} else {
			rp.fail(attr.NameRange, "Unsupported argument", fmt.Sprintf("An argument named %q is not expected here.%s", name, suggestion(name, allowed)))
		}
	}
	for _, name := range required {
		if args[name] == nil {
			rp.fail(b.DefRange(), "Missing required argument", fmt.Sprintf("%s needs a %s.", b.Type, name))
		}
	}
	return args
}

func (rp *ruleParser) labels(b *hclsyntax.Block, want int) bool {
	switch {
	case len(b.Labels) == want:
		return true
	case want == 1:
		rp.fail(b.DefRange(), "Wrong number of labels", fmt.Sprintf(`A %s rule has one label, a type or "*". Names go in name_match.`, b.Type))
	case labelCounts[b.Type] == 1:
		rp.fail(b.DefRange(), "Wrong number of labels", fmt.Sprintf("A %s rule has no label. Names go in name_match.", b.Type))
	default:
		rp.fail(b.DefRange(), "Wrong number of labels", fmt.Sprintf("A %s block has no label.", b.Type))
	}
	return false
}

func (rp *ruleParser) noBlocks(blocks hclsyntax.Blocks) {
	for _, b := range blocks {
		rp.unsupportedBlock(b, nil)
	}
}

func (rp *ruleParser) unsupportedBlock(b *hclsyntax.Block, allowed []string) {
	detail := fmt.Sprintf("A block of type %q is not expected here.%s", b.Type, suggestion(b.Type, allowed))
	if b.Type == "terraform" {
		detail = "Rules cannot change the terraform block, because init reads it."
	}
	rp.fail(b.TypeRange, "Unsupported block type", detail)
}

// decode evaluates a constant argument. It is nil if absent, null or wrong.
func decode[T string | bool | []string](rp *ruleParser, attr *hclsyntax.Attribute) *T {
	if attr == nil {
		return nil
	}
	elements, notList := hcl.ExprList(attr.Expr)
	if notList.HasErrors() {
		elements = []hcl.Expression{attr.Expr}
	}
	for _, e := range elements {
		v, _ := constant(e)
		if _, isText := asText(v); !isText && !v.IsNull() {
			rp.fail(e.Range(), "Constant required", attr.Name+" must be written out. Only value and equals take expressions.")
			return nil
		}
	}
	var v *T
	diags := gohcl.DecodeExpression(attr.Expr, nil, &v)
	if rp.diags = rp.diags.Extend(diags); diags.HasErrors() {
		return nil
	}
	return v
}

// requiredString decodes a string that must not be null.
func (rp *ruleParser) requiredString(attr *hclsyntax.Attribute) (string, bool) {
	before := len(rp.diags)
	if s := decode[string](rp, attr); s != nil {
		return *s, true
	}
	if len(rp.diags) == before {
		rp.fail(attr.Expr.Range(), "Missing required argument", attr.Name+" cannot be null.")
	}
	return "", false
}

// path returns nil after a mistake, and an empty slice for the empty path.
func (rp *ruleParser) path(attr *hclsyntax.Attribute) []segment {
	text, ok := rp.requiredString(attr)
	if !ok || rp.syntax == unknownSyntax {
		return nil
	}
	segments, err := parsePath(text, rp.syntax)
	if err != nil {
		rp.fail(attr.Expr.Range(), "Invalid path", "Here "+err.Error()+".")
	}
	return segments
}

func (rp *ruleParser) globs(attr *hclsyntax.Attribute) []string {
	if globs := decode[[]string](rp, attr); globs != nil && len(*globs) > 0 {
		return rp.checkGlobs(*globs, attr.Expr.Range())
	}
	return nil
}

func (rp *ruleParser) checkGlobs(globs []string, at hcl.Range) []string {
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil {
			rp.fail(at, "Invalid pattern", fmt.Sprintf("%q is not a glob.", glob))
		}
	}
	return globs
}

// indentAt returns the indentation of the line that offset is on.
func (rp *ruleParser) indentAt(offset int) string {
	return indentation(rp.text[strings.LastIndexByte(rp.text[:offset], '\n')+1:])
}

func (rp *ruleParser) fail(at hcl.Range, summary, detail string) {
	rp.diags = rp.diags.Append(&hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &at})
}

func (rp *ruleParser) warn(at hcl.Range, summary, detail string) {
	rp.diags = rp.diags.Append(&hcl.Diagnostic{Severity: hcl.DiagWarning, Summary: summary, Detail: detail, Subject: &at})
}
