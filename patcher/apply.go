package patcher

import "github.com/hashicorp/hcl/v2"

// Rules is a parsed set of rule files.
type Rules struct{}

// Parse reads rule files.
func Parse([]File, Inputs) (*Rules, hcl.Diagnostics) { return &Rules{}, nil }

// Apply runs the rules.
func (r *Rules) Apply([]Module) (Result, hcl.Diagnostics) { return Result{}, nil }
