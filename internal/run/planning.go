package run

import (
	"errors"
	"fmt"
	"os"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
)

// makePlan writes the private plan file, and reports whether it has changes.
func (s *session) makePlan(to audience, flags engine.Flags) (bool, error) {
	s.shown = nil
	if err := os.RemoveAll(s.planPath()); err != nil {
		return false, err
	}
	flags, passEvents := s.divertEvents(flags, process.Verbatim)
	// These come first. After a flag that it refuses, the engine would complain of them too.
	flags = append(engine.Flags{}.With("out", s.planPath()).WithOn("detailed-exitcode"), flags...)
	// In automation the engine leaves out its footer, which would name the private file.
	err := status(s.runPatched(to, flags.Line("plan"), "TF_IN_AUTOMATION=1"))
	if eventsErr := passEvents(); eventsErr != nil {
		return false, eventsErr
	}
	changes := errors.Is(err, Changes)
	if err != nil && !changes {
		return false, err
	}

	// The engines overlook a failure to write the end of the file.
	if _, err := engine.ReadStamp(s.planPath()); err != nil {
		return false, fmt.Errorf("the plan in %s is missing or was cut short, as when the disk is full: %w", os.TempDir(), err)
	}
	if changes || !s.engine.Shim {
		return changes, nil
	}
	// A script around the engine may have turned exit code 2 into 0.
	shown, err := s.showPlan()
	if err != nil {
		return false, err
	}
	return hasChanges(shown.plan.Decoded, flags.Mode()), nil
}

// hasChanges reports whether the engine would ask before it applies the plan.
func hasChanges(plan *tfjson.Plan, mode engine.PlanMode) bool {
	if mode == engine.RefreshOnlyMode && len(plan.ResourceDrift) > 0 || len(plan.ActionInvocations) > 0 {
		return true
	}
	for _, output := range plan.OutputChanges {
		if !output.Actions.NoOp() {
			return true
		}
	}
	return slices.ContainsFunc(plan.ResourceChanges, func(rc *tfjson.ResourceChange) bool {
		return !rc.Change.Actions.NoOp() || rc.Change.Importing != nil || rc.PreviousAddress != ""
	})
}

// takePlan copies a saved plan to the private file, so that the plan which is
// checked is the plan which is applied. It returns the plan's stamp.
func (s *session) takePlan(name string, plan []byte) ([]byte, error) {
	if err := os.WriteFile(s.planPath(), plan, 0o600); err != nil {
		return nil, err
	}
	stamp, err := engine.ReadStamp(s.planPath())
	if err != nil {
		return nil, fmt.Errorf("cannot load %q as a plan file: %w", name, err)
	}
	return stamp, s.prepareVariables(forSavedPlan)
}

// encryptPlan has the private plan encrypted if state is, since a plan holds a
// copy of the state. It is not for a plan that is saved, which must be as the
// configuration says.
func (s *session) encryptPlan() {
	if !s.release.Tofu() {
		return
	}
	if setting := s.Config.Index.EncryptPlans(s.Env); setting != "" {
		s.lent = append(s.lent, setting)
	}
}
