package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/internal/change"
)

var errNotAPlan = errors.New("the JSON is not what show -json gives for a plan, or is cut short")

// A Plan is what the engine's show -json gave for a plan that can be applied.
type Plan struct {
	Decoded *tfjson.Plan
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
	return Plan{plan}, nil
}

// showState returns the packages in the stored state, given a way to get the engine's JSON for it.
func showState(show func() ([]byte, error)) ([]change.Package, error) {
	data, err := show()
	if err != nil {
		return nil, err
	}
	return ReadState(data)
}

// ReadState returns the packages in what show -json gives for a state.
func ReadState(data []byte) ([]change.Package, error) {
	var state tfjson.State
	if err := json.Unmarshal(data, &state); err != nil {
		return nil, errors.New("the engine's JSON for the state cannot be read")
	}
	return change.FromState(&state), nil
}
