package dialog

import (
	"context"
	"fmt"
)

// A Mode is the kind of plan that is to be approved.
type Mode int

// The modes.
const (
	Normal Mode = iota
	Destroy
	RefreshOnly
	Invoke
)

// Approve asks whether to apply the plan, and says so if the answer is no.
func (d Dialog) Approve(ctx context.Context, mode Mode, workspace string) (bool, error) {
	const final = "\nThere is no undo. Only 'yes' will be accepted to confirm."
	place := func(preposition string) string {
		if workspace == "default" {
			return ""
		}
		return " " + preposition + ` "` + workspace + `"`
	}
	product, cancelled := d.Release.Product, "Apply cancelled."
	var q Question
	switch mode {
	case Normal:
		q.Query = "Do you want to perform these actions" + place("in workspace") + "?"
		q.Description = product + " will perform the actions described above.\nOnly 'yes' will be accepted to approve."
	case Destroy:
		q.Query = "Do you really want to destroy all resources" + place("in workspace") + "?"
		q.Description = product + " will destroy all your managed infrastructure, as shown above." + final
		cancelled = "Destroy cancelled."
	case RefreshOnly:
		q.Query = "Would you like to update the " + product + " state" + place("for") + " to reflect these detected changes?"
		q.Description = product + " will write these changes to the state without modifying any real infrastructure." + final
	case Invoke:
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
