package run

import (
	"errors"
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/engine/apply"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/tfconfig"
)

// applyPlan applies the private plan file in the real directory, through terraform-exec.
func (s *session) applyPlan(flags engine.Flags, edit process.Edit) (process.Relayed, error) {
	if err := s.holdCluster(); err != nil {
		return process.Relayed{}, err
	}
	cmd, err := s.command([]string{"apply"})
	if err != nil {
		return process.Relayed{}, err
	}
	cmd.Args = engine.WithChdir(s.Invocation.Chdir, nil) // terraform-exec writes the rest
	if state := s.localState(s.flags); state != nil {
		defer s.safeguard(state.Write)()
	}

	var seen process.Relayed
	code, err := s.hosted(s.hosting.applyJob(), cmd, func(cmd process.Command) (int, error) {
		relay, err := process.StartRelay(s.Stdout, s.Stderr, edit)
		if err != nil {
			return 0, err
		}
		flags, passEvents := s.divertEvents(flags, edit)
		stdio := [3]*os.File{s.Stdin, relay.Stdout, relay.Stderr}
		code, err := s.supervisor.HandOff(cmd, stdio, apply.Launcher{Plan: s.planPath(), Flags: flags})
		seen = relay.Wait()
		return code, errors.Join(err, passEvents())
	})
	return seen, status(code, err)
}

// safeguard watches over a local state file until the returned function is called.
func (s *session) safeguard(state string) func() {
	finish := tfconfig.Safeguard(s.supervisor.Context(), s.Dir.Abs(state))
	return func() {
		restored, err := finish()
		switch {
		case err != nil:
			s.say(severityError, fmt.Sprintf("%s may be incomplete after the interrupt: %v", state, err))
		case restored:
			s.say(severityWarning, fmt.Sprintf("the engine ended while writing %s; tf put back the last whole version", state))
		}
	}
}
