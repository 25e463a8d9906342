package change

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
)

// Expressions finds an argument in the text of the configuration, in the module that the calls lead to.
// It returns nil if there is none. A plan's JSON leaves out local values, so only the text has them.
type Expressions func(calls []string, argument, blockType string, labels ...string) hcl.Expression

// A Graph follows the references of a plan's configuration. It is not safe for concurrent use.
type Graph struct {
	plan        *tfjson.Plan
	expressions Expressions
	changing    map[string][]*tfjson.ResourceChange // see changingIn
}

// NewGraph returns the graph of a plan. expressions is nil if the configuration's text is not at hand.
func NewGraph(plan *tfjson.Plan, expressions Expressions) *Graph {
	if expressions == nil {
		expressions = func([]string, string, string, ...string) hcl.Expression { return nil }
	}
	return &Graph{plan: plan, expressions: expressions}
}

// A scope is one module of the configuration.
type scope struct {
	*tfjson.ConfigModule
	calls  []string
	parent *scope             // nil for the root module
	call   *tfjson.ModuleCall // in the parent
}

// child returns the module that the named call loads. It is empty if there is no such call.
func (s *scope) child(name string) *scope {
	call := s.ModuleCalls[name]
	if call == nil || call.Module == nil {
		call = &tfjson.ModuleCall{Module: &tfjson.ConfigModule{}}
	}
	return &scope{ConfigModule: call.Module, calls: append(slices.Clip(s.calls), name), parent: s, call: call}
}

// address returns the address of something in the module, without instance keys.
func (s *scope) address(names ...string) string {
	var prefix strings.Builder
	for _, call := range s.calls {
		prefix.WriteString("module." + call + ".")
	}
	return prefix.String() + strings.Join(names, ".")
}

// find returns the block that declares a resource, and its module. A block that has left the configuration is empty.
func (g *Graph) find(address string) (*scope, *tfjson.ConfigResource) {
	s := &scope{ConfigModule: &tfjson.ConfigModule{}}
	if g.plan.Config != nil && g.plan.Config.RootModule != nil {
		s.ConfigModule = g.plan.Config.RootModule
	}
	names := strings.Split(Block(address), ".")
	for len(names) > 2 && names[0] == "module" {
		s, names = s.child(names[1]), names[2:]
	}
	local := strings.Join(names, ".")
	for _, r := range s.Resources {
		if r != nil && r.Address == local {
			return s, r
		}
	}
	return s, &tfjson.ConfigResource{}
}

// A tie says how closely something depends on a resource.
//
// A reference does not say which part of a value is used. Take a local value that maps each package to
// its source and its password. Every use of it refers to the password, so that tie is only "nearby".
type tie int

const (
	orderOnly tie = iota // the engine waits for the resource
	nearby               // the value may be made from the resource
	inValue              // the value is made from the resource
)

// A walk follows references through variables, local values and outputs, and stops at resources.
type walk struct {
	graph      *Graph
	reached    map[string]tie // the resource blocks, each with its closest tie
	passed     map[string]tie // the same for what the walk went through
	incomplete bool           // it met a local value whose text is not at hand
}

func (g *Graph) newWalk() *walk {
	return &walk{graph: g, reached: map[string]tie{}, passed: map[string]tie{}}
}

// tighten records a tie, and reports whether it is closer than any before.
func tighten(ties map[string]tie, address string, t tie) bool {
	old, seen := ties[address]
	if seen && old >= t {
		return false
	}
	ties[address] = t
	return true
}

// expression follows an argument or a nested block. forEach is the for_each of the block that holds it, or nil.
func (w *walk) expression(s *scope, e, forEach *tfjson.Expression, t tie) {
	if e == nil || e.ExpressionData == nil {
		return
	}
	w.references(s, e.References, t)
	if slices.ContainsFunc(e.References, func(r string) bool { return strings.HasPrefix(r, "each.") }) {
		w.expression(s, forEach, nil, min(t, nearby))
	}
	for _, nested := range e.NestedBlocks {
		w.body(s, nested, t)
	}
}

func (w *walk) body(s *scope, arguments map[string]*tfjson.Expression, t tie) {
	for _, e := range arguments {
		w.expression(s, e, nil, t)
	}
}

// dependsOn follows the depends_on of a resource and of the module calls around it.
func (w *walk) dependsOn(s *scope, r *tfjson.ConfigResource, t tie) {
	w.references(s, r.DependsOn, t)
	for ; s.parent != nil; s = s.parent {
		w.references(s.parent, s.call.DependsOn, t)
	}
}

func (w *walk) references(s *scope, references []string, t tie) {
	for _, reference := range references {
		reference = Block(reference)
		names := strings.Split(reference, ".")
		// The JSON lists a reference with each of its prefixes, and "module.m" alone would mean all of that module.
		isPrefix := slices.ContainsFunc(references, func(r string) bool { return strings.HasPrefix(Block(r), reference+".") })
		if len(names) >= 2 && !isPrefix && tighten(w.passed, s.address(reference), t) {
			w.reference(s, names, t)
		}
	}
}

func (w *walk) reference(s *scope, names []string, t tie) {
	switch name := names[1]; names[0] {
	case "each", "count", "path", "terraform", "tofu", "self":
	case "var":
		if s.parent != nil {
			text := w.graph.expressions(s.parent.calls, name, "module", s.calls[len(s.calls)-1])
			w.expression(s.parent, s.call.Expressions[name], s.call.ForEachExpression, min(t, tieThrough(text)))
		}
	case "local":
		w.local(s, name, t)
	case "module":
		if len(names) > 2 {
			w.output(s.child(name), names[2], t)
		} else {
			w.wholeModule(s.child(name), min(t, nearby))
		}
	case "data":
		tighten(w.reached, s.address(names[:min(3, len(names))]...), t)
	default:
		tighten(w.reached, s.address(names[:2]...), t)
	}
}

func (w *walk) local(s *scope, name string, t tie) {
	text := w.graph.expressions(s.calls, name, "locals")
	if text == nil {
		w.incomplete = true
		return
	}
	for _, traversal := range text.Variables() {
		names := []string{traversal.RootName()}
		for _, step := range traversal {
			if attribute, ok := step.(hcl.TraverseAttr); ok {
				names = append(names, attribute.Name)
			}
		}
		w.references(s, []string{strings.Join(names, ".")}, min(t, tieThrough(text)))
	}
}

func (w *walk) output(s *scope, name string, t tie) {
	output := s.Outputs[name]
	if output == nil {
		return
	}
	text := w.graph.expressions(s.calls, "value", "output", name)
	w.expression(s, output.Expression, nil, min(t, tieThrough(text)))
	w.references(s, output.DependsOn, orderOnly)
}

func (w *walk) wholeModule(s *scope, t tie) {
	for name := range s.Outputs {
		w.output(s, name, t)
	}
	for _, r := range s.Resources {
		if r != nil {
			tighten(w.reached, s.address(r.Address), orderOnly)
		}
	}
	for name := range s.ModuleCalls {
		w.wholeModule(s.child(name), orderOnly)
	}
}

// tieThrough returns the closest tie that can pass through an expression. All that a
// string template or a plain reference refers to goes into every use of its value.
func tieThrough(text hcl.Expression) tie {
	switch text.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.ScopeTraversalExpr:
		return inValue
	}
	return nearby
}
