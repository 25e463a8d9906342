package patcher

import (
	"slices"

	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// init runs on the user's own files, so what it reads must be the same with and
// without rules: the terraform block, the source and version of each module, and
// the locals, variables and module arguments that feed those. Such an argument is
// called frozen.

// A freezer follows references from what init reads, across modules.
type freezer struct {
	modules map[string]*module // by call path
	bodies  map[*target]*tree.Body
	seen    map[frozenArgument]bool
}

type frozenArgument struct {
	call   string
	target *target
	name   string
}

func (t *target) mayFeedInit() bool {
	return t.kind == "module" || t.kind == "locals" || t.kind == "variable"
}

// freeze fills in the frozen arguments of all targets.
func (c *configuration) freeze() {
	f := freezer{modules: c.byCall, bodies: map[*target]*tree.Body{}, seen: map[frozenArgument]bool{}}
	for _, t := range c.targets() {
		for _, call := range t.module.Calls {
			switch t.kind {
			case "module":
				f.freezeArgument(call, t, "source")
				f.freezeArgument(call, t, "version")
			case "terraform":
				for _, layer := range f.body(t).Layers {
					f.follow(call, layer)
				}
			}
		}
	}
}

func (f *freezer) body(t *target) *tree.Body {
	if body, known := f.bodies[t]; known {
		return body
	}
	body, _ := t.parse()
	if body == nil {
		body = tree.Layered() // init cannot read it either
	}
	f.bodies[t] = body
	return body
}

// freezeArgument freezes one argument of a block in the module at call, and what feeds it.
func (f *freezer) freezeArgument(call string, t *target, name string) {
	argument := frozenArgument{call, t, name}
	if t == nil || f.seen[argument] {
		return
	}
	f.seen[argument] = true
	if !slices.Contains(t.frozen, name) {
		t.frozen = append(t.frozen, name)
	}
	if n := f.body(t).Get(name).Expr; n != nil {
		f.follow(call, n)
	}
}

// follow freezes the locals and variables that n refers to.
func (f *freezer) follow(call string, n *tree.Node) {
	m := f.modules[call]
	for _, ref := range n.References() {
		switch root, name := ref[0], ref[1]; root {
		case "local":
			f.freezeArgument(call, m.block("locals"), name)
		case "var":
			f.freezeArgument(call, m.block("variable", name), "default")
			f.freezeArgument(call, m.block("variable", name), "type")
			if call != "" {
				parent, child := splitCall(call)
				f.freezeArgument(parent, f.modules[parent].block("module", child), name)
			}
		}
	}
}

// frozenText returns the present text of the frozen arguments.
func (d *draft) frozenText() []string {
	texts := make([]string, len(d.frozen))
	for i, name := range d.frozen {
		if n := d.body.Get(name).Expr; n != nil {
			texts[i] = n.Source()
		}
	}
	return texts
}

func (d *draft) checkFrozen(before []string) error {
	for i, after := range d.frozenText() {
		if after != before[i] {
			return errFrozen(d.frozen[i])
		}
	}
	return nil
}

func errFrozen(argument string) error {
	return tree.Fail("Rules cannot change what init reads",
		"%s decides which modules are installed or how the terraform block is set up, and init does not see rules. "+
			"Change it in the file itself, or in an override file.", argument)
}
