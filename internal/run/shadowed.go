package run

import (
	"bytes"
	"errors"
	"os"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/host"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/shadow"
)

// An audience is who gets a step's output.
type audience int

const (
	toUser     audience = iota
	toTerminal          // the user, with nothing in between: the console edits lines there
	onFailure           // the user, on stderr, and only if the step fails
)

// runPatched runs one step on the patched configuration, and returns its exit code.
func (s *session) runPatched(to audience, line []string, settings ...string) (int, error) {
	cmd, err := s.command(line, settings...)
	if err != nil {
		return 0, err
	}
	run := func(cmd process.Command) (int, error) { return s.runFor(to, cmd) }
	job := host.Job{Providers: s.hosting.UDSProviders(), UDSSettings: s.hosting.udsSettings}
	if !s.patched() {
		job.ReadsOnly = line[0] == "plan"
		return s.hosted(job, cmd, run)
	}
	// Given a shadow to work in, tfenv would choose by the directory that tf was started in.
	if s.engine.Shim && s.Invocation.Chdir != "" {
		if err := s.lend(&cmd, s.release.ShimSetting()); err != nil {
			return 0, err
		}
	}

	home := s.private.Join(shadowName)
	job.Providers, job.Shadow, job.Repeats = s.hosting.Providers(), home, line[0] == "test"
	step, err := s.hosting.Start(s.supervisor.Context(), job)
	if err != nil {
		return 0, err
	}
	use := s.shadowUse(line)
	use.Providers = step.Installed
	tree, err := shadow.Build(home, s.Dir, s.Config, use)
	if err == nil {
		err = s.lend(&cmd, tree.Env...)
	}
	if err != nil {
		step.End()
		return 0, err
	}
	cmd.Args = engine.WithChdir(tree.Path(s.Dir.Path), line)
	code, err := s.runOn(step, job, cmd, run)
	step.End()

	settleErr := tree.Settle()
	s.keepShadow = errors.Is(settleErr, shadow.ErrHoldsState)
	if !s.keepShadow {
		settleErr = errors.Join(settleErr, os.RemoveAll(home))
	}
	return code, errors.Join(err, settleErr)
}

// shadowUse says what a step does with the local state.
func (s *session) shadowUse(line []string) shadow.Use {
	use := shadow.Use{Args: line}
	command := line[0]
	if command == "validate" || command == "test" {
		return use
	}
	use.State = s.localState(s.flags)
	use.Writes = command == "refresh" || command == "import"
	lockless := command == "console" && !s.release.Tofu()
	use.Locks = !lockless && !s.flags.Off("lock")
	return use
}

func (s *session) runFor(to audience, cmd process.Command) (int, error) {
	switch {
	case to == onFailure:
		return s.runQuietly(cmd)
	case to == toUser && s.patched():
		return s.runRelayed(cmd)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Stdin, s.Stdout, s.Stderr
	return s.supervisor.Run(cmd)
}

func (s *session) runQuietly(cmd process.Command) (int, error) {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	code, err := s.supervisor.Run(cmd)
	if code != 0 && Exit(code) != Changes {
		_, _ = s.Stderr.Write(output.Bytes())
		var cited process.Citations
		cited.Scan(output.Bytes())
		s.trace(cited.Places)
	}
	return code, err
}

// runRelayed shows the output as it comes, and then traces the lines that it names.
func (s *session) runRelayed(cmd process.Command) (int, error) {
	relay, err := process.StartRelay(s.Stdout, s.Stderr, process.Verbatim)
	if err != nil {
		return 0, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Stdin, relay.Stdout, relay.Stderr
	code, err := s.supervisor.Run(cmd)
	seen := relay.Wait()
	s.trace(seen.Cited)
	if seen.Broken {
		code = process.BrokenPipe // nobody saw the plan, so nothing may follow it
	}
	return code, err
}
