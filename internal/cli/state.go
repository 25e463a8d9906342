package cli

import (
	"path/filepath"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
)

// refresh checks a silent refresh-only plan, and then lets the engine refresh.
// Applying that plan would write the same state, but print other text.
func (s *session) refresh() error {
	s.announce()
	write := func() error { return s.writeState(s.flags.Line("refresh")) }
	if !s.guarded() {
		return write()
	}
	if err := s.prepareVariables(forSecondPlan); err != nil {
		return err
	}
	flags := s.flags.For(engine.PlanStep).Without("json", "refresh", "replace").WithOn("refresh-only").With("input", "false")
	if _, err := s.makePlan(onFailure, flags); err != nil {
		return err
	}
	return s.afterGuards(check.Request{Applying: true, Refreshed: true}, write)
}

// importResource verifies the identity of the record that is to be imported.
func (s *session) importResource() error {
	result, err := s.verifier.Import(s.supervisor.Context(), s.operands[0], s.operands[1])
	if err := s.unlessInterrupted(err); err != nil {
		return err
	}
	if err := s.report(result.Report); err != nil {
		return err
	}
	s.announce()
	flags := s.flags
	if flags.Value("config") != "" && s.patched() {
		// An absolute path would lead out of the shadow.
		relative, err := filepath.Rel(s.dir.Path, s.cfg.Dir)
		if err != nil {
			return err
		}
		flags = flags.With("config", relative)
	}
	return s.writeState(flags.Line("import", s.operands...))
}

// writeState runs a command that reads the cluster and writes state in one step.
// As for an apply, a pinned cluster is held still.
func (s *session) writeState(line []string) error {
	settings, err := s.verifier.ApplyEnv(s.private.Path)
	if err != nil {
		return err
	}
	return status(s.runPatched(toUser, line, settings...))
}
