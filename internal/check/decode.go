package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

var errNotAPlan = errors.New("the JSON is not what show -json gives for a plan, or is cut short")

// parsePlan decodes the JSON of a plan that can be applied. Its errors quote nothing, as a plan holds secrets.
func parsePlan(data []byte) (*tfjson.Plan, error) {
	var plan tfjson.Plan
	plan.UseJSONNumber(true)
	err := plan.UnmarshalJSON(data)
	if syntax, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		return nil, fmt.Errorf("the plan is not valid JSON, at byte %d", syntax.Offset)
	}
	if err != nil {
		return nil, errNotAPlan
	}
	var outcome struct{ Errored bool } // tfjson leaves it out
	if err := json.Unmarshal(data, &outcome); err != nil {
		return nil, errNotAPlan
	}
	switch {
	case outcome.Errored:
		return nil, errors.New("the plan failed, so it is incomplete and cannot be checked")
	case plan.PlannedValues == nil && plan.ResourceChanges == nil:
		return nil, errNotAPlan // The JSON of a state would otherwise pass for a plan without changes.
	}
	return &plan, nil
}

// showState returns the stored state, given a way to get the engine's JSON for it.
func showState(show func() ([]byte, error)) (*tfjson.State, error) {
	data, err := show()
	if err != nil {
		return nil, err
	}
	return parseState(data)
}

func parseState(data []byte) (*tfjson.State, error) {
	var state tfjson.State
	if err := state.UnmarshalJSON(data); err != nil {
		return nil, errors.New("the engine's JSON for the state cannot be read")
	}
	return &state, nil
}

// resourcesIn returns every resource in a state, which may be nil.
func resourcesIn(state *tfjson.State) []*tfjson.StateResource {
	if state == nil || state.Values == nil {
		return nil
	}
	var resources []*tfjson.StateResource
	for modules := []*tfjson.StateModule{state.Values.RootModule}; len(modules) > 0; modules = modules[1:] {
		if m := modules[0]; m != nil {
			resources = append(resources, m.Resources...)
			modules = append(modules, m.ChildModules...)
		}
	}
	return slices.DeleteFunc(resources, func(r *tfjson.StateResource) bool { return r == nil })
}
