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
	large := resourcesIn(plan.Decoded.PriorState)[0].AttributeValues["large"]
	if got := fmt.Sprint(large); got != "9007199254740993" {
		t.Errorf("got %s", got)
	}
}
