package cli

import (
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/dialog"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
)

// apply carries out "apply" and "destroy" as plan, guard, ask, guard, apply.
func (s *session) apply() error {
	if len(s.operands) == 1 {
		return s.applySaved(s.operands[0])
	}
	s.announce()
	if err := s.prepareVariables(forApply); err != nil {
		return err
	}
	var edit process.Edit
	if s.inv.Command == "destroy" {
		s.flags = s.flags.WithOn("destroy")
		edit |= process.AsDestroy
	}
	if s.flags.On("json") {
		edit |= process.JSON
	}

	changes, err := s.makePlan(toUser, s.flags.For(engine.PlanStep))
	if err != nil {
		return err
	}
	// Nobody should approve what will be refused, nor should an answer that
	// took an hour rest on what the cluster held before it.
	request := check.Request{Applying: true, Refreshed: !s.flags.Off("refresh")}
	if request.Stamp, err = s.guardPlan(request, s.report); err != nil {
		return err
	}
	if changes && !s.flags.On("auto-approve") {
		approved, err := s.dialog().Approve(s.supervisor.Context(), s.mode(), s.dir.Workspace())
		if err != nil {
			return err
		}
		if !approved {
			return exitFailed
		}
		if _, err := s.guardPlan(request, s.reportRefusal); err != nil {
			return err
		}
	}

	flags := s.flags.For(engine.ApplyStep)
	if s.release.ApplyTakesVariables() {
		flags = append(flags, s.flags.Only("var", "var-file")...)
	}
	seen, err := s.applyPlan(flags, edit)
	if err != nil {
		s.trace(seen.Cited)
	}
	return err
}

func (s *session) mode() dialog.Mode {
	switch {
	case s.flags.On("destroy"):
		return dialog.Destroy
	case s.flags.Value("invoke") != "":
		return dialog.Invoke
	case s.flags.On("refresh-only"):
		return dialog.RefreshOnly
	default:
		return dialog.Normal
	}
}

// applySaved guards a plan that an earlier run made, and applies it.
func (s *session) applySaved(name string) error {
	plan, err := os.ReadFile(s.dir.Abs(name))
	if err != nil {
		return fmt.Errorf("cannot load %q as a plan file: %w", name, err)
	}
	stamp, err := s.adoptPlan(name, plan)
	if err != nil {
		return err
	}
	return s.afterGuards(check.Request{Applying: true, Saved: true, Stamp: stamp}, func() error {
		_, err := s.applyPlan(s.flags, process.Verbatim)
		return err
	})
}

// adoptPlan copies a saved plan to the private file, so that the plan which is
// checked is the plan which is applied, and returns its stamp.
func (s *session) adoptPlan(name string, plan []byte) ([]byte, error) {
	if err := os.WriteFile(s.planPath(), plan, 0o600); err != nil {
		return nil, err
	}
	stamp, err := engine.ReadStamp(s.planPath())
	if err != nil {
		return nil, fmt.Errorf("cannot load %q as a plan file: %w", name, err)
	}
	return stamp, s.prepareVariables(forSavedPlan)
}
