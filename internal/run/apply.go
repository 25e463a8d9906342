package run

import (
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
)

// maxPlans bounds how often -auto-approve plans, while other runs keep changing the state.
const maxPlans = 10

// Apply carries out "apply" and "destroy".
func Apply(call Call) error {
	return manage(call, func(s *session) error {
		if len(s.operands) == 1 {
			return s.applySaved(s.operands[0])
		}
		return s.applyFresh()
	})
}

// applyFresh plans, guards, asks, guards again, and applies.
func (s *session) applyFresh() error {
	s.announce()
	s.encryptPlan()
	if err := s.prepareVariables(forApply); err != nil {
		return err
	}
	if s.Invocation.Command == "destroy" {
		s.flags = s.flags.WithOn("destroy")
	}

	for plans := 1; ; plans++ {
		if err := s.planAndApprove(); err != nil {
			return err
		}
		// The engine's own apply holds the lock throughout. Here another run can
		// get it between the steps, and what nobody approved can be planned again.
		mayRepeat := s.flags.On("auto-approve") && plans < maxPlans
		seen, err := s.applyPlan(s.applyFlags(), s.applyEdit(mayRepeat))
		if err == nil {
			return nil
		}
		if seen.Stale == nil {
			s.trace(seen.Cited)
			return err
		}
		s.say(severityNone, "another run changed the state after this plan was made; planning again")
	}
}

// planAndApprove makes a plan, and returns nil only if the guards and the user accept it.
func (s *session) planAndApprove() error {
	changes, err := s.makePlan(toUser, s.flags.For(engine.PlanStep))
	if err != nil {
		return err
	}
	if changes && s.flags.On("auto-approve") {
		s.anticipateApply()
	}
	// The guards come first, so that nobody approves what will be refused.
	request := check.Request{Applying: true, Refreshed: s.flags.RefreshesAll()}
	request.Stamp, err = s.guardPlan(request, s.report)
	if err != nil || !changes || s.flags.On("auto-approve") {
		return err
	}

	approved, err := s.dialog().Approve(s.supervisor.Context(), s.flags.Mode(), s.Dir.Workspace)
	if err != nil {
		return err
	}
	if !approved {
		return Failed
	}
	// They look again, since the cluster may have changed while the prompt waited.
	_, err = s.guardPlan(request, s.reportRefusal)
	return err
}

func (s *session) applyFlags() engine.Flags {
	flags := s.flags.For(engine.ApplyStep)
	if s.release.ApplyTakesVariables() {
		flags = append(flags, s.flags.Only("var", "var-file")...)
	}
	return flags
}

// applyEdit returns what makes the apply's output continue the plan's.
func (s *session) applyEdit(mayRepeat bool) process.Edit {
	edit := process.Verbatim
	if s.Invocation.Command == "destroy" {
		edit |= process.AsDestroy
	}
	if s.flags.On("json") {
		edit |= process.JSON
	}
	if mayRepeat {
		edit |= process.HoldStale
	}
	return edit
}

// applySaved guards a plan that an earlier run made, and applies it.
func (s *session) applySaved(name string) error {
	plan, err := os.ReadFile(s.Dir.Abs(name))
	if err != nil {
		return fmt.Errorf("cannot load %q as a plan file: %w", name, err)
	}
	stamp, err := s.takePlan(name, plan)
	if err != nil {
		return err
	}
	s.anticipateApply()
	return s.afterGuards(check.Request{Applying: true, Saved: true, Stamp: stamp}, func() error {
		_, err := s.applyPlan(s.flags, process.Verbatim)
		return err
	})
}
