package patcher

import (
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A parser reads on after a mistake, so that one run shows them all.
type parser struct {
	inputs        Inputs
	diags         hcl.Diagnostics
	authors       int // how many operations have been read
	unknownSyntax []hcl.Range

	// Of the current file.
	name, text string
	settings

	// unset marks the diagnostics on environment variables that the current rule lacks.
	unset map[*hcl.Diagnostic]bool
}

// settings are the contents of a tap block.
type settings struct {
	syntax          *tree.Syntax // nil if not given
	continueOnError bool
}

// unknownSyntax stands for a path_syntax that is neither "json_pointer" nor "selector".
const unknownSyntax = tree.ExactSyntax + 1

// A ruleFile is a file that has been parsed as HCL.
type ruleFile struct {
	File
	blocks hclsyntax.Blocks
	syntax *tree.Syntax // as its own tap block gives it
}

// Parse reads rule files, whose rules apply in the order given. It passes over
// top-level guard blocks. The Rules are nil if there are errors.
//
// The files named tap.hcl and *_tap.hcl in one directory share their first tap
// block. Any other file has only its own, so that one author's settings do not
// weaken another's rules.
func Parse(files []File, inputs Inputs) (*Rules, hcl.Diagnostics) {
	if inputs.LookupEnv == nil {
		inputs.LookupEnv = func(string) (string, bool) { return "", false }
	}
	p := &parser{inputs: inputs}

	// All settings come first, since a later file's may hold for an earlier one.
	parsed := make([]ruleFile, len(files))
	shared := map[string]settings{} // by scope
	for i, f := range files {
		parsed[i] = ruleFile{File: f, blocks: p.parseFile(f)}
		for _, b := range parsed[i].blocks {
			if b.Type == "tap" {
				parsed[i].syntax = p.parseSettings(b, shared, settingsScope(f.Name))
			}
		}
	}

	r := &Rules{inputs: inputs, unknownSyntax: p.unknownSyntax}
	for _, f := range parsed {
		p.name, p.text = f.Name, string(f.Text)
		p.settings = shared[settingsScope(f.Name)]
		if f.syntax != nil {
			p.syntax = f.syntax
		}
		for _, b := range f.blocks {
			if b.Type != "tap" && b.Type != "guard" {
				r.rules = append(r.rules, p.parseRule(b))
			}
		}
	}
	if p.diags.HasErrors() {
		return nil, p.diags
	}
	return r, p.diags
}

// settingsScope is the same for files that share their settings.
func settingsScope(name string) string {
	if base := path.Base(name); base == "tap.hcl" || strings.HasSuffix(base, "_tap.hcl") {
		return path.Dir(name)
	}
	return name
}

func (p *parser) parseFile(f File) hclsyntax.Blocks {
	if diags := text.File(f).CheckRuleInput(); diags != nil {
		p.diags = p.diags.Extend(diags)
		return nil
	}
	file, diags := hclsyntax.ParseConfig(f.Text, f.Name, hcl.InitialPos)
	p.diags = p.diags.Extend(diags)
	body, ok := file.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !ok {
		return nil
	}
	p.arguments(&hclsyntax.Block{Body: body}, nil, nil)
	return body.Blocks
}

// parseSettings records the first tap block of a scope, which is the one that
// counts in TAP. It returns the block's path syntax, if it names one.
func (p *parser) parseSettings(b *hclsyntax.Block, shared map[string]settings, scope string) *tree.Syntax {
	p.checkLabels(b, 0)
	p.refuseBlocks(b.Body.Blocks)
	args := p.arguments(b, nil, []string{"path_syntax", "continue_on_error"})
	syntax := p.parseSyntax(args["path_syntax"])
	continues := decode[bool](p, args["continue_on_error"])

	first, seen := shared[scope]
	switch {
	case !seen:
		shared[scope] = settings{syntax: syntax, continueOnError: continues != nil && *continues}
	case continues != nil && *continues != first.continueOnError:
		p.diags = p.diags.Append(warningAt(args["continue_on_error"].SrcRange, "Setting has no effect",
			"The directory's first tap block decides. Set continue_on_error there, or in a rule."))
	}
	return syntax
}

func (p *parser) parseSyntax(attr *hclsyntax.Attribute) *tree.Syntax {
	name := decode[string](p, attr)
	switch {
	case name == nil || *name == "":
		return nil
	case *name == "json_pointer":
		return new(tree.PointerSyntax)
	case *name == "selector":
		return new(tree.SelectorSyntax)
	default:
		p.unknownSyntax = append(p.unknownSyntax, attr.Expr.Range())
		return new(unknownSyntax)
	}
}

func (p *parser) fail(at hcl.Range, summary, detail string) {
	p.diags = p.diags.Append(errorAt(at, summary, detail))
}

func errorAt(at hcl.Range, summary, detail string) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &at}
}

func warningAt(at hcl.Range, summary, detail string) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagWarning, Summary: summary, Detail: detail, Subject: &at}
}
