package guard

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// An order says whether the engine holds one resource's change back until another's is made.
type order int

const (
	unordered order = iota
	maybe           // the plan does not tell: its JSON leaves out what a local value refers to
	ordered
)

// order reports whether p waits for q, through references or depends_on.
func (f *facts) order(p, q *instance) order { return f.waits(p.address, q.address) }

// waits is order for any two resources, by their addresses.
func (f *facts) waits(address, other string) order {
	block := withoutKeys(address)
	if f.upstreams[block] == nil {
		f.upstreams[block] = upstreamOf(f.Plan.Config, block)
	}
	switch u := f.upstreams[block]; {
	case withoutKeys(other) == block:
		return unordered // instances of one block cannot refer to each other
	case u.blocks[withoutKeys(other)]:
		return ordered
	case u.incomplete:
		return maybe
	}
	return unordered
}

func withoutKeys(address string) string { return instanceKey.ReplaceAllString(address, "") }

// An upstream is the resource blocks that one block depends on, directly or not.
type upstream struct {
	blocks     map[string]bool // by address, without instance keys; also the variables and outputs on the way
	incomplete bool
}

// A scope is one module of the configuration.
type scope struct {
	prefix string // of the addresses in it, such as "module.app."
	module *tfjson.ConfigModule
	parent *scope             // nil for the root module
	call   *tfjson.ModuleCall // in the parent
}

// child returns the module that the named call loads, or nil.
func (s *scope) child(name string) *scope {
	call := s.module.ModuleCalls[name]
	if call == nil || call.Module == nil {
		return nil
	}
	return &scope{prefix: s.prefix + "module." + name + ".", module: call.Module, parent: s, call: call}
}

func upstreamOf(config *tfjson.Config, block string) *upstream {
	if config == nil || config.RootModule == nil {
		return &upstream{incomplete: true}
	}
	s, names := &scope{module: config.RootModule}, strings.Split(block, ".")
	for len(names) > 2 && names[0] == "module" {
		s, names = s.child(names[1]), names[2:]
		if s == nil {
			return &upstream{} // a module that has left the configuration depends on nothing
		}
	}
	u := &upstream{blocks: map[string]bool{}}
	u.resource(s, strings.Join(names, "."))
	return u
}

// enter records a visit, and reports whether it is the first.
func (u *upstream) enter(s *scope, name string) bool {
	first := !u.blocks[s.prefix+name]
	u.blocks[s.prefix+name] = true
	return first
}

func (u *upstream) resource(s *scope, address string) {
	i := slices.IndexFunc(s.module.Resources, func(r *tfjson.ConfigResource) bool { return r != nil && r.Address == address })
	if i < 0 {
		return
	}
	first := u.enter(s, address)
	if !first {
		return
	}
	r := s.module.Resources[i]
	u.references(s, r.DependsOn)
	u.expressions(s, r.CountExpression, r.ForEachExpression)
	u.body(s, r.Expressions)
	for _, provisioner := range r.Provisioners {
		if provisioner != nil {
			u.body(s, provisioner.Expressions)
		}
	}
	for inner := s; inner.parent != nil; inner = inner.parent {
		u.references(inner.parent, inner.call.DependsOn)
		u.expressions(inner.parent, inner.call.CountExpression, inner.call.ForEachExpression)
	}
}

func (u *upstream) body(s *scope, arguments map[string]*tfjson.Expression) {
	for _, e := range arguments {
		u.expressions(s, e)
	}
}

func (u *upstream) expressions(s *scope, expressions ...*tfjson.Expression) {
	for _, e := range expressions {
		if e == nil || e.ExpressionData == nil {
			continue
		}
		u.references(s, e.References)
		for _, nested := range e.NestedBlocks {
			u.body(s, nested)
		}
	}
}

func (u *upstream) references(s *scope, references []string) {
	for _, reference := range references {
		reference = withoutKeys(reference)
		names := strings.Split(reference, ".")
		// Each reference is listed with its prefixes, and "module.m" alone would mean all of that module.
		isPrefix := slices.ContainsFunc(references, func(r string) bool { return strings.HasPrefix(withoutKeys(r), reference+".") })
		switch {
		case len(names) < 2 || isPrefix:
		case names[0] == "local":
			u.incomplete = true
		case names[0] == "var":
			u.variable(s, names[1])
		case names[0] == "module" && len(names) > 2:
			u.output(s.child(names[1]), names[2])
		case names[0] == "module":
			u.wholeModule(s.child(names[1]))
		case names[0] == "data" && len(names) > 2:
			u.resource(s, strings.Join(names[:3], "."))
		default:
			u.resource(s, strings.Join(names[:2], "."))
		}
	}
}

func (u *upstream) variable(s *scope, name string) {
	first := u.enter(s, "var."+name)
	if first && s.parent != nil {
		u.expressions(s.parent, s.call.Expressions[name])
	}
}

func (u *upstream) output(s *scope, name string) {
	if s == nil || s.module.Outputs[name] == nil {
		return
	}
	first := u.enter(s, "output."+name)
	if first {
		u.references(s, s.module.Outputs[name].DependsOn)
		u.expressions(s, s.module.Outputs[name].Expression)
	}
}

func (u *upstream) wholeModule(s *scope) {
	if s == nil {
		return
	}
	for _, r := range s.module.Resources {
		if r != nil {
			u.resource(s, r.Address)
		}
	}
	for name := range s.module.ModuleCalls {
		u.wholeModule(s.child(name))
	}
}
