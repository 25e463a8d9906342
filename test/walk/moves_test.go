package walk

import (
	"maps"
	"slices"
)

func pick[T any](e *estate, choices ...T) T { return choices[e.dice.IntN(len(choices))] }

func (e *estate) chance(percent int) bool { return e.dice.IntN(100) < percent }

// move makes one change, as a user would between two applies. It returns its name, and the address
// that must be dropped from state for it, if any. stored has the ID of each address in state.
func (e *estate) move(stored map[string]string) (name, forget string) {
	pkg := pick(e, shop, shop, shop, operator)
	if len(e.config) == 0 || !e.config.has(operator) && e.chance(40) {
		pkg = operator
	}
	before, address := e.config, e.address(pkg)
	name = "install"
	if e.config.has(pkg) {
		name = pick(e, "upgrade", "upgrade", "upgrade", "value", "value", "component", "component", "component",
			"import", "forget", "replace", "namespace", "destroy", "destroy", "revert", "revert", "retry")
	}
	needsState := slices.Contains([]string{"import", "forget", "replace"}, name)
	if needsState && stored[address] == "" || name == "revert" && len(e.previous) == 0 {
		name = "retry"
	}

	switch name {
	case "install":
		e.install(pkg)
	case "upgrade", "value", "component", "namespace":
		e.config = e.config.with(pkg, e.edited(pkg, name))
	case "import":
		e.imports[pkg], forget = stored[address], address
		if e.chance(50) {
			// Whoever imports a package may not know how it was deployed.
			e.config = e.config.with(pkg, resource{version: e.config[pkg].version, namespace: e.config[pkg].namespace})
		}
	case "forget":
		forget = address
	case "replace":
		e.step.replaced = pkg
	case "destroy":
		e.config = e.config.without(pkg)
	case "revert":
		e.config = e.previous
	}
	if name != "retry" {
		e.previous = before
	}
	e.note("%s %s: %v", name, pkg, e.config)
	return name, forget
}

// install adds a package. An empty estate gets both, so that few steps go by with nothing to lose.
func (e *estate) install(pkg string) {
	wasEmpty := len(e.config) == 0
	r := resource{version: pick(e, "1.0.0", "1.1.0"), namespace: e.name}
	if pkg == shop {
		r.greeting = pick(e, "", "hi", "hi", "hey", badGreeting)
		for _, name := range []string{cache.name, db.name} {
			if offers(pkg, r.version, name) && e.chance(60) {
				r.optional = append(r.optional, name)
			}
		}
	}
	e.config = e.config.with(pkg, r)
	if wasEmpty {
		e.install(shop)
	}
}

// edited returns a package's resource after a move that changes an argument.
func (e *estate) edited(pkg, move string) resource {
	r := e.config[pkg]
	switch {
	case move == "namespace" && r.namespace == e.name:
		r.namespace = e.name + "-moved"
	case move == "namespace":
		r.namespace = e.name
	case move == "upgrade" || pkg == operator:
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(catalogue[pkg])), func(v string) bool { return v == r.version })
		r.version = pick(e, others...)
	case move == "value":
		r.greeting = pick(e, slices.DeleteFunc([]string{"", "hi", "hey", badGreeting}, func(g string) bool { return g == r.greeting })...)
	default:
		name := pick(e, cache.name, db.name)
		if !offers(pkg, r.version, name) {
			name = db.name
		}
		if slices.Contains(r.optional, name) {
			r.optional = except(r.optional, name)
		} else {
			r.optional = append(slices.Clone(r.optional), name)
		}
	}
	// The provider itself refuses to plan a component that the source lacks.
	r.optional = slices.DeleteFunc(slices.Clone(r.optional), func(name string) bool { return !offers(pkg, r.version, name) })
	return r
}

func except(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
}
