package bed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// Failures reads the output of apply -json, and returns the error of each resource that failed, by its address.
// It fails if the apply failed as a whole.
func Failures(events []byte) (map[string]string, error) {
	failures := map[string]string{}
	for line := range bytes.Lines(events) {
		var event struct {
			Diagnostic struct{ Severity, Address, Summary, Detail string }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("bed: %q is no event of an apply: %w", line, err)
		}
		if d := event.Diagnostic; d.Severity == "error" {
			failures[d.Address] = strings.Join(strings.Fields(d.Summary+": "+d.Detail), " ")
		}
	}
	if whole := failures[""]; whole != "" {
		return nil, fmt.Errorf("the apply failed as a whole: %s", whole)
	}
	return failures, nil
}
