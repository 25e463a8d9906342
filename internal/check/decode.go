package check

import (
	"encoding/json"
	"errors"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/guard"
)

// parsePlan decodes the JSON of a plan that can be applied. Its errors quote nothing, as a plan holds secrets.
func parsePlan(data []byte) (*tfjson.Plan, error) {
	var plan tfjson.Plan
	plan.UseJSONNumber(true)
	err := plan.UnmarshalJSON(data)
	var outcome struct{ Errored bool }
	switch syntax, malformed := errors.AsType[*json.SyntaxError](err); {
	case malformed:
		return nil, fmt.Errorf("the plan is not valid JSON, at byte %d", syntax.Offset)
	case err != nil || json.Unmarshal(data, &outcome) != nil:
		return nil, errors.New("the JSON is not what show -json gives for a plan, or is cut short")
	case outcome.Errored:
		return nil, errors.New("the plan failed, so it is incomplete and cannot be checked")
	}
	return &plan, nil
}

// parseState returns nil for what is no state.
func parseState(data []byte) *tfjson.State {
	var state tfjson.State
	if state.UnmarshalJSON(data) != nil {
		return nil
	}
	return &state
}

// stampVersion changes when an older tf would misread a stamp. New fields alone do not change it.
const stampVersion = 1

type storedStamp struct {
	Version int `json:"version"`
	guard.Stamp
}

func encodeStamp(stamp guard.Stamp) ([]byte, error) {
	return json.Marshal(storedStamp{stampVersion, stamp})
}

func decodeStamp(data []byte) (guard.Stamp, error) {
	var stored storedStamp
	if len(data) > 0 && (json.Unmarshal(data, &stored) != nil || stored.Version != stampVersion) {
		return guard.Stamp{}, errors.New("the plan's stamp is damaged, or is from a newer tf; make the plan again")
	}
	return stored.Stamp, nil
}
