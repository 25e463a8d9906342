package bed

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// Failures reads the output of apply -json, and returns the error of each resource that failed, by its address.
// It fails if there was an error, and no resource failed.
func Failures(events []byte) (map[string]string, error) {
	failures := map[string]string{}
	var failed []string
	for line := range bytes.Lines(events) {
		var event struct {
			Type       string
			Hook       struct{ Resource struct{ Addr string } }
			Diagnostic struct{ Severity, Address, Summary, Detail string }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("bed: %q is no event of an apply: %w", line, err)
		}
		if event.Type == "apply_errored" {
			failed = append(failed, event.Hook.Resource.Addr)
		}
		if d := event.Diagnostic; d.Severity == "error" {
			failures[d.Address] += strings.Join(strings.Fields(d.Summary+": "+d.Detail), " ")
		}
	}

	// The error of a resource that has left the configuration has no address.
	unaddressed := failures[""]
	delete(failures, "")
	if unaddressed != "" && len(failed) == 0 {
		return nil, fmt.Errorf("the apply failed as a whole: %s", unaddressed)
	}
	for _, address := range failed {
		failures[address] = cmp.Or(failures[address], unaddressed)
	}
	return failures, nil
}
