package run

import (
	"errors"
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/shadow"
)

// shadowName is the shadow's place in a private directory.
const shadowName = "shadow"

// A session is a run in which tf stays alive, and starts the engine for each step.
type session struct {
	*Context
	flags    engine.Flags
	operands []string

	engine     engine.Engine
	release    engine.Release
	supervisor *process.Supervisor
	private    *shadow.Scratch
	verifier   *check.Verifier
	hosting    *hosting

	// engineEnv is every step's environment, with the answers to tf's prompts.
	engineEnv engine.Env
	// lent are settings for every step that the programs which it starts must not inherit.
	lent []string
	// shown is the private plan, once a step has needed to look into it.
	shown *shownPlan
	// events is the file that -json-into names, once it is open.
	events *os.File
	// keepShadow is set when the shadow holds state that could not be moved.
	keepShadow bool
}

// inSession calls steps, and leaves no plan or shadow behind however it ends.
func (c *Context) inSession(flags engine.Flags, operands []string, steps func(*session) error) error {
	s := &session{Context: c, flags: flags, operands: operands}
	var err error
	s.engine, err = c.findEngine()
	if err != nil {
		return err
	}
	s.engineEnv = s.engine.Environ(c.Env)
	s.release, err = c.findRelease()
	if err != nil {
		return err
	}
	if err := s.release.Supported(); err != nil {
		return err
	}

	s.supervisor, err = process.Supervise()
	if err != nil {
		return err
	}
	defer s.supervisor.Close()
	s.private, err = shadow.NewScratch(c.Dir.Path)
	if err != nil {
		return err
	}
	defer func() { discard(c.Call, s.private, s.keepShadow) }()

	s.verifier = c.newVerifier(s.private.Path)
	s.hosting, err = s.newHosting()
	if err != nil {
		return err
	}
	defer s.hosting.Close()
	return steps(s)
}

// sweep clears up after runs that were killed. Their plans hold secrets.
func sweep(call Call) {
	for _, dir := range shadow.Abandoned(call.Invocation.Chdir) {
		err := shadow.Salvage(dir.Join(shadowName))
		if err != nil {
			call.say(severityWarning, "after a run that was killed: "+err.Error())
		}
		discard(call, dir, errors.Is(err, shadow.ErrHoldsState))
	}
}

func discard(call Call, dir *shadow.Scratch, keepShadow bool) {
	except := ""
	if keepShadow {
		except = shadowName
	}
	if err := dir.Remove(except); err != nil {
		call.say(severityWarning, fmt.Sprintf("%s may hold secrets and could not be removed: %v", dir.Path, err))
	}
}

// planPath is the private plan file, which is the only one that tf applies.
func (s *session) planPath() string { return s.private.Join("plan") }

// command prepares one step for the real working directory.
func (s *session) command(line []string, settings ...string) (process.Command, error) {
	cmd := process.Command{
		Path: s.engine.Path,
		Args: engine.WithChdir(s.Invocation.Chdir, line),
		// line has TF_CLI_ARGS folded in already.
		Env: s.engineEnv.Without(engine.ArgVariables(line[0])...).With(settings...),
		// With the lock, an engine that outlives tf keeps its files from the sweep.
		Hold: s.private.Lock,
	}
	err := s.lend(&cmd, s.lent...)
	// Another shell can select a workspace between two steps, as while the prompt waits.
	if err == nil && s.Dir.SelectedWorkspace() != s.Dir.Workspace {
		err = s.lend(&cmd, "TF_WORKSPACE="+s.Dir.Workspace)
	}
	return cmd, err
}

// lend gives a step's engine settings that an engine started below it does not get.
func (s *session) lend(cmd *process.Command, settings ...string) error {
	if len(settings) == 0 {
		return nil
	}
	var err error
	cmd.Env, err = engine.Env(cmd.Env).Lend(s.private.Path, settings...)
	return err
}

// dialog speaks as the engine, which colours its output unless told not to.
func (s *session) dialog() engine.Dialog {
	return engine.Dialog{In: s.Stdin, Out: s.Stdout, Release: s.release, Colour: !s.NoColour}
}
