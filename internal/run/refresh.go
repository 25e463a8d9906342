package run

import (
	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
)

// Refresh checks a silent refresh-only plan, and then lets the engine refresh.
// Applying that plan would write the same state, but print other text.
func Refresh(call Call) error { return manage(call, (*session).refresh) }

func (s *session) refresh() error {
	s.announce()
	write := func() error { return s.writeState(s.flags.Line("refresh")) }
	if !s.guarded() {
		return write()
	}
	s.encryptPlan()
	if err := s.prepareVariables(forSecondPlan); err != nil {
		return err
	}
	flags := s.flags.For(engine.PlanStep).Without("json", "json-into", "refresh", "replace")
	if _, err := s.makePlan(onFailure, flags.WithOn("refresh-only").With("input", "false")); err != nil {
		return err
	}
	return s.afterGuards(check.Request{Applying: true, Refreshed: true}, write)
}

// writeState runs a command that reads the cluster and writes state in one step.
// As for an apply, a pinned cluster is held still.
func (s *session) writeState(line []string) error {
	if err := s.holdCluster(); err != nil {
		return err
	}
	return status(s.runPatched(toUser, line))
}
