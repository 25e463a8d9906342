package guard

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// fate is what a plan does with the object that is in state.
type fate int

const (
	absent       fate = iota // there is none
	kept                     // unchanged, or changed in state alone
	updated                  // deployed again
	deletedFirst             // removed before its replacement is created
	deleted                  // removed, at no set time relative to any create
	forgotten                // dropped from state and left running
)

// object is a uds_package's attributes, or the marks on them, as plan JSON has them.
type object map[string]any

func asObject(v any) object {
	o, _ := v.(map[string]any)
	return o
}

func (o object) text(name string) string {
	s, _ := o[name].(string)
	return s
}

// names returns the strings of a set, or the names of a set of blocks.
func (o object) names(attribute string) []string {
	items, _ := o[attribute].([]any)
	var names []string
	for _, item := range items {
		s, _ := item.(string)
		if name := cmp.Or(s, asObject(item).text("name")); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// marked reports whether any part of a value is flagged in after_unknown or after_sensitive.
func marked(marks any) bool {
	switch m := marks.(type) {
	case bool:
		return m
	case []any:
		return slices.ContainsFunc(m, marked)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(m)), marked)
	}
	return false
}

// readPlan returns every package in the prior state or the changes, in order of address.
// It takes both, since -refresh-only lists no changes and -target lists only some.
func readPlan(plan *tfjson.Plan) []*instance {
	byKey := map[[2]string]*instance{}
	for _, p := range slices.Concat(readState(plan.PriorState, kept), readChanges(plan.ResourceChanges)) {
		byKey[[2]string{p.address, p.deposed}] = p
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b *instance) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.deposed, b.deposed))
	})
}

// readState returns the packages in a state, which may be nil, and gives them all one fate.
func readState(state *tfjson.State, all fate) []*instance {
	if state == nil || state.Values == nil {
		return nil
	}
	var instances []*instance
	for modules := []*tfjson.StateModule{state.Values.RootModule}; len(modules) > 0; modules = modules[1:] {
		if modules[0] == nil {
			continue
		}
		for _, r := range modules[0].Resources {
			if r != nil && isPackage(r.Mode, r.Type, r.ProviderName, r.AttributeValues) {
				var marks object
				_ = json.Unmarshal(r.SensitiveValues, &marks) // it is absent if no value is sensitive
				instances = append(instances, &instance{address: r.Address, deposed: r.DeposedKey, fate: all, before: r.AttributeValues, sensitivity: []object{marks}})
			}
		}
		modules = append(modules, modules[0].ChildModules...)
	}
	return instances
}

func readChanges(changes []*tfjson.ResourceChange) []*instance {
	var instances []*instance
	for _, rc := range changes {
		if !ChangesPackage(rc) {
			continue
		}
		c := rc.Change
		instances = append(instances, &instance{
			address:   rc.Address,
			deposed:   rc.DeposedKey,
			fate:      fateOf(c),
			creates:   slices.Contains(c.Actions, tfjson.ActionCreate),
			importing: c.Importing != nil,
			before:    asObject(c.Before),
			after:     asObject(c.After),
			unknown:   asObject(c.AfterUnknown),

			sensitivity: []object{asObject(c.BeforeSensitive), asObject(c.AfterSensitive)},
		})
	}
	return instances
}

func fateOf(c *tfjson.Change) fate {
	switch {
	case c.Before == nil:
		return absent
	case slices.Contains(c.Actions, tfjson.ActionForget):
		return forgotten
	case c.Actions.DestroyBeforeCreate():
		return deletedFirst
	case slices.Contains(c.Actions, tfjson.ActionDelete):
		return deleted
	case c.Actions.NoOp() || stateOnly(c):
		return kept
	}
	return updated // An action that is new to us counts as an update, which gets the most checks.
}

// stateOnly reports whether the provider carries out an update without deploying.
// A known id does not prove that: dropping a component keeps it known, and deploys.
func stateOnly(c *tfjson.Change) bool {
	before, after := maps.Clone(asObject(c.Before)), maps.Clone(asObject(c.After))
	delete(before, "timeouts")
	delete(after, "timeouts")
	return !marked(c.AfterUnknown) && reflect.DeepEqual(before, after)
}
