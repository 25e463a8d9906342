package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

var errNotAPlan = errors.New("the JSON is not what show -json gives for a plan, or is cut short")

// A Plan is what the engine's show -json gave for a plan that can be applied.
type Plan struct {
	Decoded *tfjson.Plan
	text    []byte
}

// DecodePlan decodes the JSON of a plan. Its errors quote nothing, as a plan holds secrets.
func DecodePlan(text []byte) (Plan, error) {
	type fields tfjson.Plan // without its own decoder, which leaves out "errored"
	var shown struct {
		fields
		Errored bool
	}
	// The state has a decoder of its own, which would round large numbers.
	shown.PriorState = new(tfjson.State)
	shown.PriorState.UseJSONNumber(true)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&shown)
	if syntax, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		return Plan{}, fmt.Errorf("the plan is not valid JSON, at byte %d", syntax.Offset)
	}
	_, next := decoder.Token()
	plan := (*tfjson.Plan)(&shown.fields)
	switch {
	case err != nil || !errors.Is(next, io.EOF) || plan.Validate() != nil:
		return Plan{}, errNotAPlan
	case shown.Errored:
		return Plan{}, errors.New("the plan failed, so it is incomplete and cannot be checked")
	case plan.PlannedValues == nil && plan.ResourceChanges == nil:
		return Plan{}, errNotAPlan // The JSON of a state would otherwise pass for a plan without changes.
	}
	return Plan{plan, text}, nil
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
	if err := json.Unmarshal(data, &state); err != nil {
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
