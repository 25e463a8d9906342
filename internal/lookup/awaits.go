package lookup

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/guard"
)

// changes is the resources that a plan creates, updates or reads late.
type changes struct {
	byBlock map[string][]*tfjson.ResourceChange
	writers map[string][]*tfjson.ResourceChange // by the file that they say they write
}

func (p *Plan) changes() *changes {
	if p.changed != nil {
		return p.changed
	}
	p.changed = &changes{map[string][]*tfjson.ResourceChange{}, map[string][]*tfjson.ResourceChange{}}
	for _, rc := range p.plan.ResourceChanges {
		if rc == nil || rc.Change == nil || rc.Change.After == nil || rc.Change.Actions.NoOp() {
			continue
		}
		block := blockOf(rc.Address)
		p.changed.byBlock[block] = append(p.changed.byBlock[block], rc)
		after, _ := rc.Change.After.(map[string]any)
		for _, name := range []string{"filename", "output_path"} { // local_file and archive_file
			if file, ok := after[name].(string); ok && rc.Mode == tfjson.ManagedResourceMode {
				p.changed.writers[filepath.Clean(file)] = append(p.changed.writers[filepath.Clean(file)], rc)
			}
		}
	}
	return p.changed
}

// Awaits returns the resources in the plan that an unknown argument of a resource waits for.
func (p *Plan) Awaits(resource Address, name string) []string {
	return addresses(p.referred(resource, name))
}

// Builders returns the resources in the plan that may write a package's source, which is a known file:
// those that the source is named after, those that write a file of that name,
// and those that the package depends on and that mention the file.
func (p *Plan) Builders(resource Address, file string) []string {
	file = filepath.Clean(file)
	own := keysIn(resource.String())
	// Under count or for_each, a reference is taken to mean the instance that has the package's own key.
	builders := slices.DeleteFunc(p.referred(resource, "source"), func(rc *tfjson.ResourceChange) bool {
		keys := keysIn(rc.Address)
		sibling := len(keys) > 0 && len(own) > 0 && keys[0] != own[0]
		return sibling && !holds(rc.Change.After, file)
	})
	builders = append(builders, p.changes().writers[file]...)

	w := p.newWalk()
	w.follow(resource.Calls, p.resource(resource).DependsOn, nil)
	for i := range resource.Calls {
		w.follow(resource.Calls[:i], p.call(resource.Calls[:i+1]).DependsOn, nil)
	}
	builders = append(builders, slices.DeleteFunc(w.found, func(rc *tfjson.ResourceChange) bool { return !holds(rc.Change.After, file) })...)

	return addresses(slices.DeleteFunc(builders, func(rc *tfjson.ResourceChange) bool { return guard.IsProvider(rc.ProviderName) }))
}

// holds reports whether a decoded JSON value has the path of the file anywhere in it.
func holds(value any, file string) bool {
	inner := func(v any) bool { return holds(v, file) }
	switch v := value.(type) {
	case string:
		return filepath.Clean(v) == file
	case []any:
		return slices.ContainsFunc(v, inner)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), inner)
	}
	return false
}

func addresses(changes []*tfjson.ResourceChange) []string {
	var all []string
	for _, rc := range changes {
		all = append(all, rc.Address)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (p *Plan) referred(resource Address, name string) []*tfjson.ResourceChange {
	block := p.resource(resource)
	w := p.newWalk()
	w.follow(resource.Calls, references(block.Expressions[name]), block.ForEachExpression)
	return w.found
}

// A walk follows references through variables, locals and outputs to the resources that change.
type walk struct {
	*Plan
	seen  map[string]bool
	found []*tfjson.ResourceChange
}

func (p *Plan) newWalk() *walk { return &walk{Plan: p, seen: map[string]bool{}} }

func references(e *tfjson.Expression) []string {
	if e == nil || e.ExpressionData == nil {
		return nil
	}
	return e.References
}

// follow walks references that are made in a module, by a block whose for_each is given.
func (w *walk) follow(calls, refs []string, forEach *tfjson.Expression) {
	for _, ref := range refs {
		names := namesIn(parseTraversal(ref))
		if len(names) < 2 {
			continue
		}
		if names[0] == "each" {
			w.follow(calls, references(forEach), nil)
			continue
		}
		// A reference is listed with each of its prefixes, and only the longest says which output is meant.
		if names[0] == "module" && len(names) == 2 && slices.ContainsFunc(refs, func(r string) bool {
			return strings.HasPrefix(blockOf(r), blockOf(ref)+".")
		}) {
			continue
		}
		if key := blockIn(calls, names...); !w.seen[key] {
			w.seen[key] = true
			w.step(calls, names)
		}
	}
}

func (w *walk) step(calls, names []string) {
	switch names[0] {
	case "var":
		if len(calls) > 0 {
			call := w.call(calls)
			w.follow(calls[:len(calls)-1], references(call.Expressions[names[1]]), call.ForEachExpression)
		}
	case "local": // plan JSON has no locals
		var refs []string
		if expr := argument(w.index.blocks(calls, "locals"), names[1]); expr != nil {
			for _, traversal := range expr.Variables() {
				refs = append(refs, strings.Join(namesIn(traversal), "."))
			}
		}
		w.follow(calls, refs, nil)
	case "module":
		child := append(slices.Clone(calls), names[1])
		for name, output := range w.module(child).Outputs {
			if output != nil && (len(names) == 2 || names[2] == name) {
				w.follow(child, references(output.Expression), nil)
			}
		}
	case "data":
		w.found = append(w.found, w.changes().byBlock[blockIn(calls, names[:min(3, len(names))]...)]...)
	default:
		w.found = append(w.found, w.changes().byBlock[blockIn(calls, names[:2]...)]...)
	}
}
