package tfconfig

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// A Plan is a plan, with the configuration's text for what its JSON leaves out.
type Plan struct {
	plan      *tfjson.Plan
	index     *Index
	workspace string
	values    map[string]cty.Value // of variables and locals, by address
}

// With returns the lookups for a plan of the indexed configuration.
func (x *Index) With(plan *tfjson.Plan, workspace string) *Plan {
	return &Plan{plan: plan, index: x, workspace: workspace, values: map[string]cty.Value{}}
}

// module returns the plan's copy of a module, or an empty one.
func (p *Plan) module(calls []string) *tfjson.ConfigModule {
	if len(calls) > 0 {
		if m := p.call(calls).Module; m != nil {
			return m
		}
	} else if p.plan.Config != nil && p.plan.Config.RootModule != nil {
		return p.plan.Config.RootModule
	}
	return &tfjson.ConfigModule{}
}

// call returns the plan's copy of the last of the calls, or an empty one.
func (p *Plan) call(calls []string) *tfjson.ModuleCall {
	if c := p.module(calls[:len(calls)-1]).ModuleCalls[calls[len(calls)-1]]; c != nil {
		return c
	}
	return &tfjson.ModuleCall{}
}

// resource returns the plan's copy of a resource block, or an empty one.
func (p *Plan) resource(a Address) *tfjson.ConfigResource {
	for _, r := range p.module(a.Calls).Resources {
		if r != nil && r.Mode == tfjson.ManagedResourceMode && r.Type == a.Type && r.Name == a.Name {
			return r
		}
	}
	return &tfjson.ConfigResource{}
}
