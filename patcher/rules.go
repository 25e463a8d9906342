package patcher

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Rules is a parsed set of rule files. It is safe for concurrent use.
type Rules struct {
	rules []*rule
	// unknownSyntax holds the path_syntax settings that name no syntax. As in TAP,
	// they are an error only once there is a configuration to patch.
	unknownSyntax []hcl.Range
}

// A rule is one top-level block of a rule file.
type rule struct {
	declared hcl.Range
	kind     string   // of the blocks that it patches, such as "resource"
	types    []string // globs
	names    []string // globs; none matches all
	modules  []string // call path patterns; nil for the root alone

	required        *bool
	continueOnError bool

	conditions []*condition
	operations []*operation
}

// settings are the contents of a tap block.
type settings struct {
	syntax          pathSyntax
	continueOnError bool
}

// Parse reads rule files, whose rules apply in the order given. It passes over
// top-level guard blocks. The Rules are nil if there are errors.
//
// The files named tap.hcl and *_tap.hcl in one directory share their first tap
// block. Any other file has only its own, so that one author's settings do not
// weaken another's rules.
func Parse(files []File, inputs Inputs) (*Rules, hcl.Diagnostics) {
	rp := &ruleParser{inputs: inputs}
	bodies := make([]*hclsyntax.Body, len(files))
	shared := map[string]*settings{}
	own := make([]*pathSyntax, len(files))
	for i, f := range files {
		if bodies[i] = rp.parseFile(f); bodies[i] == nil {
			continue
		}
		for _, b := range bodies[i].Blocks {
			if b.Type == "tap" {
				own[i] = rp.parseSettings(b, shared, settingsScope(f.Name))
			}
		}
	}
	r := &Rules{unknownSyntax: rp.unknownSyntax}
	for i, f := range files {
		if bodies[i] == nil {
			continue
		}
		rp.name, rp.text, rp.settings = f.Name, string(f.Text), settings{}
		if s := shared[settingsScope(f.Name)]; s != nil {
			rp.settings = *s
		}
		if own[i] != nil {
			rp.syntax = *own[i]
		}
		for _, b := range bodies[i].Blocks {
			if b.Type != "tap" && b.Type != "guard" {
				r.rules = append(r.rules, rp.parseRule(b))
			}
		}
	}
	if rp.diags.HasErrors() {
		return nil, rp.diags
	}
	return r, rp.diags
}

func settingsScope(name string) string {
	if base := path.Base(name); base == "tap.hcl" || strings.HasSuffix(base, "_tap.hcl") {
		return path.Dir(name)
	}
	return name
}

func (rp *ruleParser) parseFile(f File) *hclsyntax.Body {
	if diags := f.checkRuleInput(); diags != nil {
		rp.diags = rp.diags.Extend(diags)
		return nil
	}
	file, diags := hclsyntax.ParseConfig(f.Text, f.Name, hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if rp.diags = rp.diags.Extend(diags); diags.HasErrors() || !ok {
		return nil
	}
	rp.arguments(&hclsyntax.Block{Body: body}, nil, nil)
	return body
}

// parseSettings records the first tap block of a scope, which is the one that
// counts in TAP. It returns the block's path syntax, if it names one.
func (rp *ruleParser) parseSettings(b *hclsyntax.Block, shared map[string]*settings, scope string) *pathSyntax {
	rp.labels(b, 0)
	rp.noBlocks(b.Body.Blocks)
	args := rp.arguments(b, nil, []string{"path_syntax", "continue_on_error"})
	var syntax *pathSyntax
	switch name := decode[string](rp, args["path_syntax"]); {
	case name == nil || *name == "":
	case *name == "json_pointer":
		syntax = new(pointerSyntax)
	case *name == "selector":
		syntax = new(selectorSyntax)
	default:
		syntax, rp.unknownSyntax = new(unknownSyntax), append(rp.unknownSyntax, args["path_syntax"].Expr.Range())
	}
	skips := decode[bool](rp, args["continue_on_error"])
	if first := shared[scope]; first == nil {
		shared[scope] = &settings{continueOnError: skips != nil && *skips}
		if syntax != nil {
			shared[scope].syntax = *syntax
		}
	} else if skips != nil && *skips != first.continueOnError {
		rp.warn(args["continue_on_error"].SrcRange, "Setting has no effect", "The directory's first tap block decides. Set continue_on_error there, or in a rule.")
	}
	return syntax
}

var ruleKinds = []string{"resource", "data", "ephemeral", "provider", "module", "variable", "output", "locals"}

// hasType reports whether rules for a kind of block take a label.
func hasType(kind string) bool { return labelCounts[kind] == 2 || kind == "provider" }

func (rp *ruleParser) parseRule(b *hclsyntax.Block) *rule {
	r := &rule{declared: b.DefRange(), kind: b.Type, continueOnError: rp.continueOnError}
	if !slices.Contains(ruleKinds, b.Type) {
		rp.unsupportedBlock(b, append([]string{"tap", "guard"}, ruleKinds...))
		return r
	}
	optional := []string{"module_match", "required", "continue_on_error"}
	if b.Type != "locals" {
		optional = append(optional, "name_match")
	}
	if !hasType(b.Type) {
		rp.labels(b, 0)
	} else if optional = append(optional, "type_alias"); rp.labels(b, 1) {
		r.types = rp.checkGlobs(b.Labels, b.LabelRanges[0])
	}
	args := rp.arguments(b, nil, optional)
	r.types = append(r.types, rp.globs(args["type_alias"])...)
	r.names, r.modules = rp.globs(args["name_match"]), rp.globs(args["module_match"])
	r.required = decode[bool](rp, args["required"])
	if skips := decode[bool](rp, args["continue_on_error"]); skips != nil {
		r.continueOnError = *skips
	}
	for _, inner := range b.Body.Blocks {
		if rp.labels(inner, 0); inner.Type == "when" {
			r.conditions = append(r.conditions, rp.parseCondition(inner))
		} else {
			r.operations = append(r.operations, rp.parseOperation(inner))
		}
	}
	if len(r.operations) == 0 {
		rp.fail(r.declared, "Rule without operations", fmt.Sprintf("A rule needs at least one of %s.", strings.Join(verbNames(), ", ")))
	}
	return r
}
