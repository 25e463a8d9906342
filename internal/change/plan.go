package change

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/internal/fact"
)

// FromPlan returns the changes of a graph's plan.
func FromPlan(graph *Graph) Set {
	plan := graph.plan
	set := Set{Drifts: fromChanges(plan.ResourceDrift)}

	// Both lists count, since -refresh-only lists no changes and -target lists only some.
	byKey := map[[2]string]Package{}
	for _, p := range slices.Concat(FromState(plan.PriorState), fromChanges(plan.ResourceChanges)) {
		byKey[[2]string{p.Address, p.Deposed}] = p
	}
	set.Packages = Sorted(slices.Collect(maps.Values(byKey)))

	for _, rc := range plan.ResourceChanges {
		if rc != nil && rc.Change != nil && rc.Mode == tfjson.ManagedResourceMode && !IsPackageChange(rc) {
			actions := rc.Change.Actions
			set.Others = append(set.Others, Resource{Address: rc.Address, Creates: slices.Contains(actions, tfjson.ActionCreate), Changes: !actions.NoOp()})
		}
	}
	if plan.Config != nil {
		for _, provider := range plan.Config.ProviderConfigs {
			if provider != nil {
				set.Providers = append(set.Providers, provider.FullName)
			}
		}
	}
	set.Order = graph.order(set.Packages)
	return set
}

// Targeted returns the changes of a plan that was made with -target or -exclude. It marks the packages that the plan does not list.
func (s Set) Targeted(plan *tfjson.Plan) Set {
	listed := map[string]bool{}
	for _, rc := range plan.ResourceChanges {
		if rc != nil {
			listed[rc.Address] = true
		}
	}
	s.Packages = slices.Clone(s.Packages)
	for i := range s.Packages {
		s.Packages[i].LeftOut = !listed[s.Packages[i].Address]
	}
	s.Partial = true
	return s
}

// Import returns the changes of the import command: one more package in state.
func Import(stored []Package, address string, id fact.ID) Set {
	others := slices.DeleteFunc(stored, func(p Package) bool { return p.Address == address && p.Deposed == "" })
	imported := Package{Address: address, Fate: Kept, Importing: true, Before: Imported(id), After: Imported(id)}
	return Set{Packages: Sorted(append(others, imported)), ImportCommand: true}
}

// FromState returns the packages in a state, which may be nil. None of them changes.
func FromState(state *tfjson.State) []Package {
	if state == nil || state.Values == nil {
		return nil
	}
	var packages []Package
	for modules := []*tfjson.StateModule{state.Values.RootModule}; len(modules) > 0; modules = modules[1:] {
		if modules[0] == nil {
			continue
		}
		modules = append(modules, modules[0].ChildModules...)
		for _, r := range modules[0].Resources {
			if r == nil || r.Mode != tfjson.ManagedResourceMode {
				continue
			}
			value := Value{Known: r.AttributeValues}
			if IsPackage(r.Type, r.ProviderName, value.Names()) {
				_ = json.Unmarshal(r.SensitiveValues, &value.Sensitive) // it is absent if no value is sensitive
				packages = append(packages, Package{Address: r.Address, Deposed: r.DeposedKey, Provider: r.ProviderName, Fate: Kept, Before: value.Arguments()})
			}
		}
	}
	return packages
}

// IsPackageChange reports whether an entry of a plan's changes is about a package.
func IsPackageChange(rc *tfjson.ResourceChange) bool {
	if rc == nil || rc.Change == nil || rc.Mode != tfjson.ManagedResourceMode || rc.Type != resourceType {
		return false
	}
	before, after := sides(rc.Change)
	return IsPackage(rc.Type, rc.ProviderName, slices.Concat(before.Names(), after.Names()))
}

func sides(c *tfjson.Change) (before, after Value) {
	before = Value{Known: c.Before, Sensitive: c.BeforeSensitive}
	after = Value{Known: c.After, Unknown: c.AfterUnknown, Sensitive: c.AfterSensitive}
	return before, after
}

func fromChanges(changes []*tfjson.ResourceChange) []Package {
	var packages []Package
	for _, rc := range changes {
		if !IsPackageChange(rc) {
			continue
		}
		before, after := sides(rc.Change)
		p := Package{
			Address:   rc.Address,
			Deposed:   rc.DeposedKey,
			Provider:  rc.ProviderName,
			Creates:   slices.Contains(rc.Change.Actions, tfjson.ActionCreate),
			Importing: rc.Change.Importing != nil,
			Requested: rc.ActionReason == tfjson.ActionReasonReplaceByRequest || rc.ActionReason == tfjson.ActionReasonReplaceBecauseTainted,
			Before:    before.Arguments(),
			After:     after.Arguments(),
		}
		for _, path := range rc.Change.ReplacePaths {
			if steps, _ := path.([]any); len(steps) > 0 {
				p.ForcedBy = append(p.ForcedBy, fmt.Sprint(steps[0]))
			}
		}
		p.Fate = fateOf(rc.Change.Actions, before, after)
		p.StateOnly = p.Fate == Kept && rc.Change.Actions.Update()
		packages = append(packages, p)
	}
	return packages
}

func fateOf(actions tfjson.Actions, before, after Value) Fate {
	switch {
	case before.Known == nil:
		return Absent
	case slices.Contains(actions, tfjson.ActionForget):
		return Forgotten
	case actions.DestroyBeforeCreate():
		return DeletedFirst
	case slices.Contains(actions, tfjson.ActionDelete):
		return Deleted
	case actions.NoOp() || onlyTimeoutsDiffer(before, after):
		return Kept
	}
	return Updated // An action that is new to us counts as an update, which gets the most checks.
}

// Resolved returns the change with the arguments that the provider is given, once they are known.
func Resolved(p Package, after Value) Package {
	p.After = after.Arguments()
	if p.Fate == Updated && onlyTimeoutsDiffer(p.Before.Value, after) {
		p.Fate = Kept
	}
	return p
}

// onlyTimeoutsDiffer reports whether the provider carries out an update without deploying.
// A known id does not prove that: dropping a component keeps the id known, and deploys.
func onlyTimeoutsDiffer(before, after Value) bool {
	differs := func(name string) bool {
		return name != "timeouts" && !reflect.DeepEqual(before.Get(name).Known, after.Get(name).Known)
	}
	return !after.HasUnknown() && !slices.ContainsFunc(slices.Concat(before.Names(), after.Names()), differs)
}
