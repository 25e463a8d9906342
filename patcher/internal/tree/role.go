package tree

import "slices"

// A role says how the engine reads the text at some position. Most positions have no role,
// because a provider's schema decides there. The body of one of the engine's own blocks has
// that block's name as its role. Two more roles, below, are for values.
type role string

const (
	// references are read as written and never evaluated, like depends_on.
	references role = "(references)"
	// verbatim values are constants, so in JSON their strings are no templates.
	verbatim role = "(verbatim)"
)

// In JSON a block's label is a level of its own, which "*" stands for here.
var roles = map[role]map[string]role{
	"resource": {
		"depends_on": references, "provider": references,
		"lifecycle": "lifecycle", "connection": "block", "provisioner": "provisioners",
	},
	"data":      {"depends_on": references, "provider": references, "lifecycle": "lifecycle"},
	"ephemeral": {"depends_on": references, "provider": references, "lifecycle": "lifecycle"},
	"import":    {"to": references, "provider": references},
	"module":    {"depends_on": references, "providers": references},
	"provider":  {"alias": verbatim, "version": verbatim},
	"output":    {"depends_on": references, "description": verbatim, "deprecated": verbatim, "precondition": "block"},
	"variable": {
		"type": references, "validation": "block",
		"default": verbatim, "description": verbatim, "deprecated": verbatim,
	},
	"lifecycle": {
		"ignore_changes": references, "replace_triggered_by": references,
		"precondition": "block", "postcondition": "block",
	},
	"provisioners": {"*": "provisioner"},
	"provisioner":  {"when": references, "on_failure": references, "connection": "block"},
	"dynamics":     {"*": "dynamic"},
	"dynamic":      {"iterator": references, "content": "block"},
}

// child returns the role of what stands under key.
func (r role) child(key string) role {
	if !r.isEvaluated() {
		return r
	}
	if child, ok := roles[r][key]; ok {
		return child
	}
	if child, ok := roles[r]["*"]; ok {
		return child
	}
	if key == "dynamic" {
		return "dynamics"
	}
	return ""
}

func (r role) isEvaluated() bool { return r != references && r != verbatim }

// isBlock reports whether the engine takes nothing but a block here.
func (r role) isBlock() bool { return r == "block" || r == "lifecycle" || r == "provisioners" }

// hasSchema reports whether a body may hold blocks other than the engine's own.
func (r role) hasSchema() bool {
	return !slices.Contains([]role{"locals", "module", "variable", "output", "lifecycle"}, r)
}

// roleOf returns the role of the value that stands, or would stand, under key.
func (n *Node) roleOf(key string) role {
	switch {
	case n.shape == tupleShape:
		return n.role
	case !n.json && (n.role == "provisioners" || n.role == "dynamics"):
		// In native syntax the label is no level, so n is already the block's body.
		return n.role.child("*").child(key)
	default:
		return n.role.child(key)
	}
}

// IsEvaluated reports whether the engine takes any expression where n stands.
func (n *Node) IsEvaluated() bool { return n.role.isEvaluated() }

// HoldsReferences reports whether the engine reads n as written, as it does depends_on.
func (n *Node) HoldsReferences() bool { return n.role == references }
