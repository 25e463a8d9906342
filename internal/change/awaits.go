package change

import (
	"maps"
	"path/filepath"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Awaits returns the resources in the plan that an unknown argument of a resource waits for.
func (g *Graph) Awaits(address, argument string) []string {
	s, r := g.find(address)
	w := g.newWalk()
	w.expression(s, r.Expressions[argument], r.ForEachExpression, inValue)

	var awaited []*tfjson.ResourceChange
	for block, t := range w.reached {
		if t >= nearby {
			awaited = append(awaited, g.changingIn(block)...)
		}
	}
	return addresses(awaited)
}

// Builders returns the resources in the plan that may write a package's source, which is a known file:
// those that its path is made from, those that write a file of that name, and
// those that the package depends on in any other way and that mention the file.
func (g *Graph) Builders(address, file string) []string {
	file = filepath.Clean(file)
	s, r := g.find(address)
	w := g.newWalk()
	w.expression(s, r.Expressions["source"], r.ForEachExpression, inValue)
	w.dependsOn(s, r, nearby)

	var builders []*tfjson.ResourceChange
	for _, rc := range g.plan.ResourceChanges {
		if changes(rc) && writes(rc, file) {
			builders = append(builders, rc)
		}
	}
	for block, t := range w.reached {
		for _, rc := range g.changingIn(block) {
			if t == inValue && sameKey(address, rc.Address) || t >= nearby && mentionsFile(rc.Change.After, file) {
				builders = append(builders, rc)
			}
		}
	}
	return addresses(slices.DeleteFunc(builders, func(rc *tfjson.ResourceChange) bool { return IsProvider(rc.ProviderName) }))
}

// changingIn returns the instances of a block that the plan creates, updates or reads late.
func (g *Graph) changingIn(block string) []*tfjson.ResourceChange {
	if g.changing == nil {
		g.changing = map[string][]*tfjson.ResourceChange{}
		for _, rc := range g.plan.ResourceChanges {
			if changes(rc) {
				g.changing[Block(rc.Address)] = append(g.changing[Block(rc.Address)], rc)
			}
		}
	}
	return g.changing[block]
}

func changes(rc *tfjson.ResourceChange) bool {
	return rc != nil && rc.Change != nil && rc.Change.After != nil && !rc.Change.Actions.NoOp()
}

// writes reports whether a resource says that it writes a file, as local_file and archive_file do.
func writes(rc *tfjson.ResourceChange, file string) bool {
	after, _ := rc.Change.After.(map[string]any)
	return rc.Mode == tfjson.ManagedResourceMode && slices.ContainsFunc([]string{"filename", "output_path"}, func(name string) bool {
		written, isText := after[name].(string)
		return isText && filepath.Clean(written) == file
	})
}

// sameKey reports whether a reference from one address can mean the other. Under count
// or for_each, a reference is taken to mean the instance that has the same first key.
func sameKey(address, other string) bool {
	own, others := instanceKey.FindString(address), instanceKey.FindString(other)
	return own == "" || others == "" || own == others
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
