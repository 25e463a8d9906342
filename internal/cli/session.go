package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/dialog"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/shadow"
)

// shadowName is the shadow's place in a private directory.
const shadowName = "shadow"

// A session is a command for which tf stays alive and runs the engine itself.
type session struct {
	*project
	flags    engine.Flags
	operands []string

	release    engine.Release
	supervisor *process.Supervisor
	private    *shadow.Scratch
	// env is the engine's environment, with the answers to tf's prompts.
	env      []string
	verifier *check.Verifier
	// shown is the private plan as JSON, once the guards have needed it.
	shown []byte
	// keepShadow is set when the shadow holds state that could not be moved.
	keepShadow bool
}

// inSession calls body, and leaves no plan or shadow behind however it ends.
func (p *project) inSession(flags engine.Flags, operands []string, body func(*session) error) error {
	s := &session{project: p, flags: flags, operands: operands, env: p.engine.Environ()}
	var err error
	if s.release, err = p.identify(); err != nil {
		return err
	}
	if err := s.release.Supported(); err != nil {
		return err
	}
	if s.supervisor, err = process.Supervise(); err != nil {
		return err
	}
	defer s.supervisor.Close()
	if s.private, err = shadow.NewScratch(); err != nil {
		return err
	}
	defer func() { s.discard(s.private, s.keepShadow) }()

	s.verifier = newVerifier(p.dir, p.cfg, p.policy)
	return body(s)
}

// sweep clears up after runs that were killed. Their plans hold secrets.
func (a *app) sweep() {
	for _, dir := range shadow.Abandoned() {
		err := shadow.Salvage(dir.Join(shadowName))
		if err != nil {
			a.say(severityWarning, "after a run that was killed: "+err.Error())
		}
		a.discard(dir, errors.Is(err, shadow.ErrHoldsState))
	}
}

func (a *app) discard(dir *shadow.Scratch, keepShadow bool) {
	except := ""
	if keepShadow {
		except = shadowName
	}
	if err := dir.Remove(except); err != nil {
		a.say(severityWarning, fmt.Sprintf("%s may hold secrets and could not be removed: %v", dir.Path, err))
	}
}

// planPath is the private plan file, which is the only one that tf applies.
func (s *session) planPath() string { return s.private.Join("plan") }

// command prepares one engine command for the real working directory.
// TF_CLI_ARGS is in line already, so it must not be folded in again.
func (s *session) command(line []string, settings ...string) process.Command {
	env := engine.With(engine.Without(s.env, engine.ArgVariables(line[0])...), settings...)
	// With the lock, an engine that outlives tf keeps its files from the sweep.
	return process.Command{Path: s.engine.Path, Args: withChdir(s.inv.Chdir, line), Env: env, Hold: s.private.Lock}
}

func withChdir(dir string, line []string) []string {
	if dir == "" {
		return line
	}
	return slices.Concat([]string{"-chdir=" + dir}, line)
}

// dialog speaks as the engine, which colours its output unless told not to.
func (s *session) dialog() dialog.Dialog {
	return dialog.Dialog{In: os.Stdin, Out: os.Stdout, Release: s.release, Colour: !s.noColour}
}
