package walk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A finding is one of tf's, from its JSON.
type finding struct {
	Check, Severity, Address, Object, Summary string
	Hints                                     []hint
}

type hint struct{ Text, HCL, Shell string }

// follow does what a finding's first hint says. A hint that starts with "and" is part of the one before it.
func (w *walker) follow(ctx context.Context, e *estate, f finding) error {
	if len(f.Hints) == 0 {
		return errors.New("it has no hint")
	}
	e.step.hints++
	for i, h := range f.Hints {
		if i > 0 && !strings.HasPrefix(h.Text, "and ") {
			break
		}
		e.note("  hint: %s", strings.Join(strings.Fields(h.Text+" "+h.HCL+h.Shell), " "))
		e.step.told += h.Text + h.HCL
		if err := w.followOne(ctx, e, packageAt(f.Address), h); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) followOne(ctx context.Context, e *estate, pkg string, h hint) error {
	if h.Shell != "" {
		if err := w.Run(ctx, workDir, "export TF_CLI_ARGS_apply=-auto-approve\n"+h.Shell); err != nil {
			return err
		}
	}
	at := slices.IndexFunc(readings, func(r reading) bool { return strings.Contains(h.Text, r.phrase) })
	if h.HCL != "" {
		if err := e.paste(pkg, h.HCL); err != nil {
			return err
		}
	}
	if at >= 0 {
		readings[at].do(e, pkg)
	} else if h.Shell == "" && h.HCL == "" {
		return fmt.Errorf("the walk cannot read the hint %q", h.Text)
	}
	return nil
}

// A reading is what a user does on a hint that has a phrase.
type reading struct {
	phrase string
	do     func(e *estate, pkg string)
}

var readings = []reading{
	{"give the resource those values", func(e *estate, pkg string) {
		r := e.config[pkg]
		r.greeting = e.step.before.greeting(r.namespace)
		e.config = e.config.with(pkg, r)
	}},
	{"apply once with each listed and once without", func(e *estate, pkg string) {
		listed := e.config[pkg]
		listed.version, listed.optional = e.passed[pkg].version, append(except(listed.optional, cache.name), cache.name)
		dropped := listed
		dropped.optional = except(listed.optional, cache.name)
		e.applyFirst(e.config.with(pkg, listed), e.config.with(pkg, dropped))
	}},
	{"apply once without that, then change the source", func(e *estate, pkg string) {
		dropped := e.config[pkg]
		dropped.version = e.passed[pkg].version
		e.applyFirst(e.config.with(pkg, dropped))
	}},
	{"forces a replacement, so undo that", func(e *estate, pkg string) {
		r := e.config[pkg]
		r.namespace = e.passed[pkg].namespace
		e.config = e.config.with(pkg, r)
	}},
	{"once that is applied, taking one out uninstalls it", func(e *estate, pkg string) {
		// A user who is on the way to dropping the component does that next.
		if len(e.step.later) > 0 && e.step.later[0].has(pkg) {
			e.step.later = slices.Insert(e.step.later, 0, e.config.with(pkg, e.step.later[0][pkg]))
		}
	}},
	{"or leave out what needs it", func(e *estate, pkg string) {
		r := e.config[pkg]
		r.optional = except(r.optional, db.name)
		e.config = e.config.with(pkg, r)
	}},
	{"keep that field as it is", (*estate).undo},
	{"update it in place instead", (*estate).undo},
	{"delete what needs it first", func(e *estate, pkg string) {
		r := e.config[shop]
		r.optional = except(r.optional, db.name)
		e.config = e.config.with(shop, r)
		e.applyFirst(e.config.with(pkg, e.passed[pkg]))
	}},
	{"apply the import without replacing", (*estate).undo},
	{"out of the configuration", func(e *estate, pkg string) { e.config = e.config.without(pkg) }},
}

// undo gives up the change to a package.
func (e *estate) undo(pkg string) {
	e.step.replaced = ""
	if e.passed.has(pkg) {
		e.config = e.config.with(pkg, e.passed[pkg])
	} else {
		e.config = e.config.without(pkg)
	}
}

// applyFirst puts the configuration off until others have been applied.
func (e *estate) applyFirst(configs ...config) {
	e.step.later = slices.Concat(configs[1:], []config{e.config}, e.step.later)
	e.config = configs[0]
}

// paste puts a hint's HCL where it belongs: in tap.hcl, in the root module, or in the package's resource.
func (e *estate) paste(pkg, text string) error {
	file, diags := hclsyntax.ParseConfig([]byte(text), "hint", hcl.InitialPos)
	if diags.HasErrors() {
		return diags
	}
	body := file.Body.(*hclsyntax.Body)
	for _, block := range body.Blocks {
		switch block.Type {
		case "guard":
			e.step.waivers += text + "\n"
		case "import":
			e.imports[pkg] = valueOf(block.Body.Attributes["id"]).AsString()
			e.adopting[pkg] = true
		default:
			return fmt.Errorf("the walk has no place for a %s block", block.Type)
		}
	}
	for name, attribute := range body.Attributes {
		r := e.config[pkg]
		switch name {
		case "namespace":
			r.namespace = valueOf(attribute).AsString()
		case "optional_components":
			r.optional = nil
			for _, item := range valueOf(attribute).AsValueSlice() {
				r.optional = append(r.optional, item.AsString())
			}
		default:
			return fmt.Errorf("the walk has no place for the argument %s", name)
		}
		e.config = e.config.with(pkg, r)
	}
	return nil
}

func valueOf(attribute *hclsyntax.Attribute) cty.Value {
	value, _ := attribute.Expr.Value(nil) // hints hold only constants here
	return value
}
