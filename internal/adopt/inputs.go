package adopt

import (
	"fmt"
	"reflect"
	"slices"
)

// An input is a value with a name of its own: a sensitive variable if it is a secret, and else a local.
type input struct {
	wanted      string // its name, unless that was taken
	name        string
	value       any
	secret      bool
	description string
}

func (in *input) reference() expression {
	return expression{code: in.prefix() + in.name, secret: in.secret}
}

func (in *input) prefix() string {
	if in.secret {
		return "var."
	}
	return "local."
}

// reservedVariables are the names that the engines do not allow a variable.
var reservedVariables = []string{"source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals", "provider"}

// A namer hands out names that neither the directory nor an earlier call has taken.
type namer struct {
	declared func(address string) bool
	taken    map[string]bool
	inputs   []*input
}

func newNamer(declared func(address string) bool) *namer {
	n := &namer{declared: declared, taken: map[string]bool{}}
	for _, name := range reservedVariables {
		n.taken["var."+name] = true
	}
	return n
}

func (n *namer) name(prefix, wanted string) string {
	name := wanted
	for i := 2; n.taken[prefix+name] || n.declared(prefix+name); i++ {
		name = fmt.Sprintf("%s_%d", wanted, i)
	}
	n.taken[prefix+name] = true
	return name
}

// input names an input, or returns an earlier one that has the same name and value.
func (n *namer) input(in input) *input {
	for _, earlier := range n.inputs {
		if earlier.wanted == in.wanted && earlier.secret == in.secret && reflect.DeepEqual(earlier.value, in.value) {
			return earlier
		}
	}
	in.name = n.name(in.prefix(), in.wanted)
	n.inputs = append(n.inputs, &in)
	return &in
}

// inputsOf returns what the resources refer to, in the order of first use.
func inputsOf(resources ...*resource) (variables, locals []*input) {
	for _, r := range resources {
		for _, in := range r.inputs {
			switch {
			case slices.Contains(variables, in) || slices.Contains(locals, in):
			case in.secret:
				variables = append(variables, in)
			default:
				locals = append(locals, in)
			}
		}
	}
	return variables, locals
}

// declareInputs writes the variable blocks, without their values, and the locals.
func declareInputs(w *writer, resources ...*resource) {
	variables, locals := inputsOf(resources...)
	for _, in := range variables {
		w.paragraph()
		w.block(fmt.Sprintf("variable %q", in.name), func() {
			w.attribute("description", in.description)
			w.attribute("type", expression{code: typeName(in.value)})
			w.attribute("sensitive", true)
		})
	}
	if len(locals) > 0 {
		w.paragraph()
		w.block("locals", func() {
			for _, in := range locals {
				w.attribute(in.name, in.value)
			}
		})
	}
}

func typeName(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case bool:
		return "bool"
	case int64, float64:
		return "number"
	default:
		return "any"
	}
}
