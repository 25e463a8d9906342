package engine

import (
	"context"
	"fmt"
)

// A PlanMode is the kind of plan that is to be approved.
type PlanMode int

// The modes.
const (
	NormalMode PlanMode = iota
	DestroyMode
	RefreshOnlyMode
	InvokeMode
)

// Mode returns the kind of plan that the flags ask for.
func (fs Flags) Mode() PlanMode {
	switch {
	case fs.On("destroy"):
		return DestroyMode
	case fs.Value("invoke") != "":
		return InvokeMode
	case fs.On("refresh-only"):
		return RefreshOnlyMode
	default:
		return NormalMode
	}
}

// Approve asks whether to apply the plan, and says so if the answer is no.
func (d Dialog) Approve(ctx context.Context, mode PlanMode, workspace string) (bool, error) {
	const final = "\nThere is no undo. Only 'yes' will be accepted to confirm."
	place := func(preposition string) string {
		if workspace == "default" {
			return ""
		}
		return " " + preposition + ` "` + workspace + `"`
	}
	product := d.Release.Product
	cancelled := "Apply cancelled."
	var q Question
	switch mode {
	case NormalMode:
		q.Query = "Do you want to perform these actions" + place("in workspace") + "?"
		q.Description = product + " will perform the actions described above.\nOnly 'yes' will be accepted to approve."
	case DestroyMode:
		q.Query = "Do you really want to destroy all resources" + place("in workspace") + "?"
		q.Description = product + " will destroy all your managed infrastructure, as shown above." + final
		cancelled = "Destroy cancelled."
	case RefreshOnlyMode:
		q.Query = "Would you like to update the " + product + " state" + place("for") + " to reflect these detected changes?"
		q.Description = product + " will write these changes to the state without modifying any real infrastructure." + final
	case InvokeMode:
		q.Query = "Would you like to invoke the specified actions?"
		q.Description = product + " will invoke the actions described above, and any changes will be written to the state without modifying real infrastructure" + final
	}
	q.Query = "\n" + q.Query

	answer, err := d.Ask(ctx, q)
	if err != nil {
		return false, fmt.Errorf("error asking for approval: %w", err)
	}
	if answer != "yes" {
		d.println(cancelled)
	}
	return answer == "yes", nil
}
