package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/shadow"
	"github.com/tapguard/tapguard/internal/tfconfig"
)

// An audience is who gets an engine command's output.
type audience int

const (
	toUser     audience = iota
	toTerminal          // the user, with nothing in between: the console edits lines there
	onFailure           // the user, on stderr, and only if the command fails
)

// runPatched runs one engine command on the patched configuration, and returns
// its exit code.
func (s *session) runPatched(to audience, line []string, settings ...string) (int, error) {
	cmd := s.command(line, settings...)
	if !s.patched() {
		return s.runFor(to, cmd)
	}

	state := s.localState(s.flags)
	if line[0] == "validate" || line[0] == "test" {
		state = nil
	}
	home := s.private.Join(shadowName)
	tree, err := shadow.Build(home, s.dir, s.cfg, state)
	if err != nil {
		return 0, err
	}
	cmd.Args, cmd.Env = withChdir(tree.Path(s.dir.Path), line), engine.With(cmd.Env, tree.Env...)
	code, err := s.runFor(to, cmd)
	settleErr := tree.Settle()
	if s.keepShadow = errors.Is(settleErr, shadow.ErrHoldsState); !s.keepShadow {
		settleErr = errors.Join(settleErr, os.RemoveAll(home))
	}
	return code, errors.Join(err, settleErr)
}

func (s *session) runFor(to audience, cmd process.Command) (int, error) {
	if to == onFailure {
		var output bytes.Buffer
		cmd.Stdout, cmd.Stderr = &output, &output
		code, err := s.supervisor.Run(cmd)
		if code != 0 && code != int(exitChanges) {
			_, _ = os.Stderr.Write(output.Bytes())
			var cited process.Citations
			cited.Scan(output.Bytes())
			s.trace(cited.Places)
		}
		return code, err
	}

	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if to == toTerminal || !s.patched() {
		return s.supervisor.Run(cmd)
	}
	relay, err := process.StartRelay(process.Verbatim)
	if err != nil {
		return 0, err
	}
	cmd.Stdout, cmd.Stderr = relay.Stdout, relay.Stderr
	code, err := s.supervisor.Run(cmd)
	seen := relay.Wait()
	s.trace(seen.Cited)
	if seen.Broken {
		code = process.BrokenPipe // nobody saw the plan, so nothing may follow it
	}
	return code, err
}

// makePlan writes the private plan file, and reports whether it has changes.
func (s *session) makePlan(to audience, flags engine.Flags) (bool, error) {
	flags = flags.With("out", s.planPath()).WithOn("detailed-exitcode")
	// In automation the engine leaves out its footer, which would name that file.
	err := status(s.runPatched(to, flags.Line("plan"), "TF_IN_AUTOMATION=1"))
	changes := errors.Is(err, exitChanges)
	if err != nil && !changes {
		return false, err
	}
	// The engines overlook a failure to write the end of the file.
	if _, err := engine.ReadStamp(s.planPath()); err != nil {
		return false, fmt.Errorf("the plan in %s was cut short, as when the disk is full: %w", os.TempDir(), err)
	}
	return changes, nil
}

// showJSON returns the engine's JSON for a plan file or, with none, for state.
func (s *session) showJSON(file ...string) ([]byte, error) {
	var flags engine.Flags
	if s.release.ShowTakesVariables() {
		flags = s.flags.Only("var", "var-file")
	}
	cmd := s.command(flags.WithOn("json").WithOn("no-color").Line("show", file...))
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	code, err := s.supervisor.Run(cmd)
	if err != nil {
		return nil, err
	}
	if code != 0 {
		return nil, fmt.Errorf("%s could not show it for the guards:\n%s", s.release.Product, bytes.TrimSpace(stderr.Bytes()))
	}
	// Warnings about the CLI configuration may come first.
	out := stdout.Bytes()
	return out[bytes.LastIndex(out, []byte("\n{"))+1:], nil
}

// showState returns the engine's JSON for the state that the plan started from.
func (s *session) showState() ([]byte, error) {
	if file := s.flags.Value("state"); file != "" {
		return s.showJSON(file)
	}
	return s.showJSON()
}

// applyPlan applies the private plan file in the real directory.
func (s *session) applyPlan(flags engine.Flags, edit process.Edit) (process.Relayed, error) {
	settings, err := s.verifier.ApplyEnv(s.private.Path)
	if err != nil {
		return process.Relayed{}, err
	}
	cmd := s.command(append(flags.Line("apply"), "--"), settings...)
	relay, err := process.StartRelay(edit)
	if err != nil {
		return process.Relayed{}, err
	}
	if state := s.localState(s.flags); state != nil {
		defer s.safeguard(state.Write)()
	}
	code, err := s.supervisor.HandOff(cmd, [3]*os.File{os.Stdin, relay.Stdout, relay.Stderr}, engine.ApplyPlan(s.planPath()))
	return relay.Wait(), status(code, err)
}

// safeguard watches over a local state file until the returned function is called.
func (s *session) safeguard(state string) func() {
	finish := tfconfig.Safeguard(s.supervisor.Context(), s.dir.Abs(state))
	return func() {
		if restored, err := finish(); err != nil {
			s.say(severityError, fmt.Sprintf("%s may be incomplete after the interrupt: %v", state, err))
		} else if restored {
			s.say(severityWarning, fmt.Sprintf("the engine ended while writing %s; tf put back the last whole version", state))
		}
	}
}
