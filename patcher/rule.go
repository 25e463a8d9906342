package patcher

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/unreleased"
	"github.com/tapguard/tapguard/patcher/internal/op"
	"github.com/tapguard/tapguard/patcher/internal/text"
)

// Rules is a parsed set of rule files. It is safe for concurrent use.
type Rules struct {
	rules  []*rule
	inputs Inputs
	// unknownSyntax holds the path_syntax settings that name no syntax. As in TAP,
	// they are an error only once there is a configuration to patch.
	unknownSyntax []hcl.Range
}

// A rule is one top-level block of a rule file. It has operations, or it deletes,
// or it creates.
type rule struct {
	declared hcl.Range
	header   string // such as `resource "aws_*"`
	kind     string // of the blocks that it patches, or "create"

	types, names     globs
	modules, sources globs
	conditions       []*condition
	// ruledOutBy is the first false condition on the workspace or the environment, or nil. A rule
	// that is ruled out still matches blocks, but skips them all.
	ruledOutBy *condition
	switched   unreleased.Switch // zero if no condition is on the environment

	required        *bool
	continueOnError bool

	operations []*operation
	deletion   *text.Author
	creations  []*creation
}

// An operation is one block of a rule, such as add { … }.
type operation struct {
	op.Operation
	subject hcl.Range // the path, which failures point at
}

// A creation is one block inside a create rule.
type creation struct {
	text.Author
	identity
	header string
	body   *op.Value
}

func (r *rule) isRequired() bool { return r.required != nil && *r.required }

func (r *rule) isOptional() bool { return r.required != nil && !*r.required }

// hasType reports whether rules for a kind of block take a label.
func hasType(kind string) bool {
	labels, _ := text.LabelCount(kind)
	return labels == 2 || kind == "provider"
}
