package tfconfig

import (
	"maps"
	"path/filepath"
	"slices"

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
	w := p.walkFrom(resource, name)
	return addresses(slices.Concat(w.inValue, w.nearby))
}

// Builders returns the resources in the plan that may write a package's source, which is a known file:
// those that its path is made from, those that write a file of that name, and
// those that the package depends on in any other way and that mention the file.
func (p *Plan) Builders(resource Address, file string) []string {
	file = filepath.Clean(file)
	w := p.walkFrom(resource, "source")
	w.follow(resource.Calls, p.resource(resource).DependsOn, nil, false)
	for i := range resource.Calls {
		w.follow(resource.Calls[:i], p.call(resource.Calls[:i+1]).DependsOn, nil, false)
	}

	builders := slices.Clone(p.changes().writers[file])
	own := keysIn(resource.String())
	for _, rc := range w.inValue {
		// Under count or for_each, a reference is taken to mean the instance that has the package's own key.
		if keys := keysIn(rc.Address); len(keys) == 0 || len(own) == 0 || keys[0] == own[0] || mentionsFile(rc.Change.After, file) {
			builders = append(builders, rc)
		}
	}
	for _, rc := range w.nearby {
		if mentionsFile(rc.Change.After, file) {
			builders = append(builders, rc)
		}
	}
	return addresses(slices.DeleteFunc(builders, func(rc *tfjson.ResourceChange) bool { return guard.IsProvider(rc.ProviderName) }))
}

// mentionsFile reports whether a decoded JSON value has the file's path or base name anywhere in it.
func mentionsFile(value any, file string) bool {
	inner := func(v any) bool { return mentionsFile(v, file) }
	switch v := value.(type) {
	case string:
		return filepath.Clean(v) == file || v == filepath.Base(file)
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
