package check

import (
	"fmt"
	"testing"
)

// A refresh-only plan lists no changes, so drift is judged by the prior state's values.
func TestPriorStateKeepsItsNumbers(t *testing.T) {
	plan, err := DecodePlan([]byte(`{"format_version": "1.2", "planned_values": {}, "prior_state": {"format_version": "1.0",
		"values": {"root_module": {"resources": [{"values": {"large": 9007199254740993}}]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	large := plan.Decoded.PriorState.Values.RootModule.Resources[0].AttributeValues["large"]
	if got := fmt.Sprint(large); got != "9007199254740993" {
		t.Errorf("got %s", got)
	}
}

// A document that closes early must not be judged by its first part alone.
func TestNothingFollowsAPlanOrAState(t *testing.T) {
	const document = `{"format_version": "1.0", "planned_values": {}}`
	for rest, accepted := range map[string]bool{
		" \r\n":                      true,
		`}, "resource_changes": []}`: false,
		"]":                          false,
		"null":                       false,
		document:                     false,
	} {
		if _, err := DecodePlan([]byte(document + rest)); (err == nil) != accepted {
			t.Errorf("a plan and then %q: %v", rest, err)
		}
		if _, err := ReadState([]byte(document + rest)); (err == nil) != accepted {
			t.Errorf("a state and then %q: %v", rest, err)
		}
	}
}
