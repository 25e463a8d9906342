package patcher

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// init runs on the user's own files, so what it reads must be the same with and
// without rules: the terraform block, the source and version of each module, and
// the locals, variables and module arguments that feed those.

// A freezer follows references from what init reads, across modules.
type freezer struct {
	callers map[string]map[string]*target // of each call path: the module's targets by kind and name
	bodies  map[*target]*body
	seen    map[[3]string]bool
}

// freeze fills in the frozen arguments of all targets.
func freeze(modules []Module, targets [][]*target) {
	f := freezer{callers: map[string]map[string]*target{}, bodies: map[*target]*body{}, seen: map[[3]string]bool{}}
	for i, m := range modules {
		byName := map[string]*target{}
		for _, t := range targets[i] {
			byName[t.kind+"."+t.name] = t
		}
		for _, call := range m.Calls {
			f.callers[call] = byName
		}
	}
	for i, m := range modules {
		for _, call := range m.Calls {
			for _, t := range targets[i] {
				switch t.kind {
				case "module":
					f.argument(call, t, "source")
					f.argument(call, t, "version")
				case "terraform":
					for _, layer := range f.body(t).layers {
						f.follow(call, layer)
					}
				}
			}
		}
	}
}

func (f *freezer) body(t *target) *body {
	if f.bodies[t] == nil {
		if f.bodies[t], _ = t.parse(); f.bodies[t] == nil {
			f.bodies[t] = &body{} // init cannot read it either
		}
	}
	return f.bodies[t]
}

// argument freezes one argument of a block in the module at call, and what feeds it.
func (f *freezer) argument(call string, t *target, name string) {
	if t == nil {
		return
	}
	id := [3]string{call, t.kind + "." + t.name, name}
	if f.seen[id] {
		return
	}
	if f.seen[id] = true; !slices.Contains(t.frozen, name) {
		t.frozen = append(t.frozen, name)
	}
	if n := f.body(t).get(name).expr; n != nil {
		f.follow(call, n)
	}
}

// follow freezes the locals and variables that n refers to.
func (f *freezer) follow(call string, n *node) {
	for _, ref := range n.references() {
		switch name := stepName(ref, 1); ref.RootName() {
		case "local":
			f.argument(call, f.callers[call]["locals.locals"], name)
		case "var":
			f.argument(call, f.callers[call]["variable."+name], "default")
			f.argument(call, f.callers[call]["variable."+name], "type")
			if call != "" {
				parent, child := splitCall(call)
				f.argument(parent, f.callers[parent]["module."+child], name)
			}
		}
	}
}

func (n *node) references() []hcl.Traversal {
	if n.open(); n.expr != nil {
		return n.expr.Variables()
	}
	var refs []hcl.Traversal
	for _, it := range n.items {
		refs = append(refs, it.value.references()...)
	}
	return refs
}

func splitCall(call string) (parent, child string) {
	i := strings.LastIndexByte(call, '.')
	return call[:max(i, 0)], call[i+1:]
}

// frozenText returns the present text of the frozen arguments.
func (t *target) frozenText(merged *body) []string {
	texts := make([]string, len(t.frozen))
	for i, name := range t.frozen {
		if n := merged.get(name).expr; n != nil {
			texts[i] = n.source()
		}
	}
	return texts
}

func (t *target) checkFrozen(merged *body, before []string) error {
	for i, after := range t.frozenText(merged) {
		if after != before[i] {
			return fail("Rules cannot change what init reads",
				"%s decides which modules are installed or how the terraform block is set up, and init does not see rules. "+
					"Change it in the file itself, or in an override file.", t.frozen[i])
		}
	}
	return nil
}
