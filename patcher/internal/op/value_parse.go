package op

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/internal/unreleased"
	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A ValueParser reads the values of one rule file.
type ValueParser struct {
	Text      string // of the file
	LookupEnv func(name string) (string, bool)
}

// Parse reads an expression or a body that the file has at the given range.
func (vp ValueParser) Parse(syntax hclsyntax.Node, at hcl.Range) (*Value, hcl.Diagnostics) {
	source := vp.Text[at.Start.Byte:at.End.Byte]
	v := &Value{node: tree.Parsed(syntax, source, at.Start.Byte, vp.indentAt(at.Start.Byte))}
	within := func(r hcl.Range) text.Extent {
		return text.Extent{Start: r.Start.Byte - at.Start.Byte, End: r.End.Byte - at.Start.Byte}
	}

	var gaps []gap
	var diags hcl.Diagnostics
	heredocs := text.Heredocs(source)
	for _, ref := range variables(syntax) {
		if ref.RootName() != "tap" {
			continue
		}
		h, steps, problems := vp.parseHole(ref)
		diags = diags.Extend(problems)
		g := gap{Extent: within(ref[:steps].SourceRange()), hole: h}
		h.isSequence = isSequence(source, g.Extent, heredocs)
		gaps = append(gaps, g)

		v.usesOld = v.usesOld || h.name == "old"
		v.usesBlock = v.usesBlock || h.name != "env"
		if h.env != "" && v.node.KeyCovers(g.Start) {
			v.secrets = append(v.secrets, h.env)
		}
	}

	for _, call := range tryCalls(syntax) {
		g := gap{Extent: within(call.Range())}
		for _, argument := range call.Args {
			g.arguments = append(g.arguments, template{Extent: within(argument.Range())})
		}
		gaps = append(gaps, g)
	}
	slices.SortFunc(gaps, func(a, b gap) int { return a.Start - b.Start })
	v.template = template{Extent: text.Extent{End: len(source)}}
	v.template.adopt(gaps)
	return v, diags
}

// adopt moves the gaps that lie within t from the front of a sorted list into t, and returns
// the rest. A call of try without holes is dropped, since the engine evaluates it as it is.
func (t *template) adopt(gaps []gap) []gap {
	for len(gaps) > 0 && gaps[0].Start < t.End {
		g := gaps[0]
		gaps = gaps[1:]
		hasHoles := g.hole != nil
		for i := range g.arguments {
			gaps = g.arguments[i].adopt(gaps)
			hasHoles = hasHoles || len(g.arguments[i].gaps) > 0
		}
		if hasHoles {
			t.gaps = append(t.gaps, g)
		}
	}
	return gaps
}

// parseHole returns the hole that ref starts with, and how many steps it takes up.
func (vp ValueParser) parseHole(ref hcl.Traversal) (*hole, int, hcl.Diagnostics) {
	at := ref.SourceRange()
	h := &hole{name: tree.StepName(ref, 1), indent: vp.indentAt(at.Start.Byte)}
	if h.name == "old" || h.name == "name" || h.name == "type" {
		return h, 2, nil
	}
	variable := tree.StepName(ref, 2)
	if h.name != "env" || variable == "" {
		return h, len(ref), hcl.Diagnostics{errorAt(at, "Unknown tap reference", "There are tap.old, tap.name, tap.type and tap.env.NAME.")}
	}

	var isSet bool
	h.env, isSet = vp.LookupEnv(variable)
	if !isSet {
		h.unset = errorAt(at, "Environment variable not set", fmt.Sprintf("This rule needs %s.", variable))
		h.unset.Extra = unreleased.MissingInput{}
	}
	if !utf8.ValidString(h.env) {
		return h, 3, hcl.Diagnostics{errorAt(at, "Unsupported text encoding", fmt.Sprintf("The value of %s is not UTF-8.", variable))}
	}
	return h, 3, nil
}

// Unset reports the environment variables that v cannot do without, and that are not set.
func (v *Value) Unset() hcl.Diagnostics { return v.template.unset() }

func (t template) unset() hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, g := range t.gaps {
		diags = diags.Extend(g.unset())
	}
	return diags
}

func (g gap) unset() hcl.Diagnostics {
	if g.hole != nil && g.hole.unset != nil {
		return hcl.Diagnostics{g.hole.unset}
	}
	var diags hcl.Diagnostics
	for _, argument := range g.arguments {
		needs := argument.unset()
		if needs == nil {
			return nil
		}
		diags = diags.Extend(needs)
	}
	return diags
}

// UsesOld reports whether v refers to tap.old.
func (v *Value) UsesOld() bool { return v.usesOld }

// SetLabels gives a body the labels of its block.
func (v *Value) SetLabels(labels []string) { v.node.Labels = labels }

func isSequence(source string, hole text.Extent, heredocs []text.Extent) bool {
	inHeredoc := slices.ContainsFunc(heredocs, func(h text.Extent) bool { return h.Start < hole.Start && hole.Start < h.End })
	return !inHeredoc && strings.HasSuffix(source[:hole.Start], "${") && strings.HasPrefix(source[hole.End:], "}")
}

// variables returns the references in an expression or anywhere in a body.
func variables(syntax hclsyntax.Node) []hcl.Traversal {
	var refs []hcl.Traversal
	switch syntax := syntax.(type) {
	case hclsyntax.Expression:
		refs = syntax.Variables()
	case *hclsyntax.Body:
		for _, attr := range syntax.Attributes {
			refs = append(refs, attr.Expr.Variables()...)
		}
		for _, b := range syntax.Blocks {
			refs = append(refs, variables(b.Body)...)
		}
	}
	return refs
}

func tryCalls(syntax hclsyntax.Node) []*hclsyntax.FunctionCallExpr {
	var calls []*hclsyntax.FunctionCallExpr
	_ = hclsyntax.VisitAll(syntax, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "try" && !call.ExpandFinal {
			calls = append(calls, call)
		}
		return nil
	})
	return calls
}

// indentAt returns the indentation of the line that offset is on.
func (vp ValueParser) indentAt(offset int) string {
	return text.Indentation(vp.Text[strings.LastIndexByte(vp.Text[:offset], '\n')+1:])
}

func errorAt(at hcl.Range, summary, detail string) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &at}
}
