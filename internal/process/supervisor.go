package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// ErrInterrupted is returned in place of starting a command after a signal.
var ErrInterrupted = errors.New("interrupted")

// drainTime is how long output is read into a buffer after the command has ended.
// A background process that the command started can hold the pipe for ever.
const drainTime = 3 * time.Second

// A Command is one run of the engine, from tf's own working directory.
type Command struct {
	Path string
	Args []string // without the program's name
	Env  []string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Hold, if set, is a descriptor that the command inherits and so keeps
	// open even if tf is killed.
	Hold *os.File
	// Started, if set, is told the command's process id.
	Started func(pid int)
}

func (c Command) started(pid int) {
	if c.Started != nil {
		c.Started(pid)
	}
}

// A Supervisor runs one command at a time and owns tf's signals meanwhile.
type Supervisor struct {
	ctx     context.Context // cancelled by the first signal
	cancel  context.CancelCauseFunc
	signals chan os.Signal

	mu      sync.Mutex
	witness *witness
	child   *os.Process
}

// Supervise starts catching signals. From then on a signal never ends tf: it
// cancels Context, reaches the running command once, and tf waits for that.
func Supervise() (*Supervisor, error) {
	s := &Supervisor{signals: make(chan os.Signal, 4)}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	signal.Notify(s.signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // nohup
		signal.Notify(s.signals, syscall.SIGHUP)
	}
	// A closed stdout becomes a write error, so that tf still cleans up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	var err error
	s.witness, err = startWitness()
	if err != nil {
		return nil, fmt.Errorf("starting a helper process: %w", err)
	}
	go func() {
		for sig := range s.signals {
			s.deliver(sig)
		}
	}()
	return s, nil
}

// Context is cancelled, with the cause ErrInterrupted, by the first signal.
func (s *Supervisor) Context() context.Context { return s.ctx }

// Close ends the witness. Signals stay caught until tf exits.
func (s *Supervisor) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.witness.stop()
}

func (s *Supervisor) deliver(sig os.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel(ErrInterrupted)
	if s.child == nil {
		return
	}
	forTFAlone := s.witness.alive()
	if forTFAlone || !inOwnGroup(s.child.Pid) {
		_ = s.child.Signal(sig) // fails only if the child is gone
	}
	if forTFAlone {
		return
	}
	// Without a new witness, later signals count as the group's as well.
	if next, err := startWitness(); err == nil {
		s.witness.stop()
		s.witness = next
	}
}

// inOwnGroup reports whether a signal to tf's process group reaches a process. The
// hand-off cannot rejoin a group whose leader is outside tf's PID namespace.
func inOwnGroup(pid int) bool {
	group, err := syscall.Getpgid(pid)
	return err != nil || group == syscall.Getpgrp()
}

// adopt calls start unless a signal has come, and makes the process that it
// returns the one to which signals are passed.
func (s *Supervisor) adopt(start func() (*os.Process, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return ErrInterrupted
	}
	var err error
	s.child, err = start()
	return err
}

func (s *Supervisor) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.child = nil
}

// Run runs the command to its end and returns its exit code.
func (s *Supervisor) Run(c Command) (int, error) {
	// Never cancelled: killing the engine would leave resources unrecorded.
	cmd := exec.CommandContext(context.Background(), c.Path, c.Args...)
	cmd.Env = c.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	if _, buffered := c.Stdout.(*bytes.Buffer); buffered {
		cmd.WaitDelay = drainTime
	}
	err := s.adopt(func() (*os.Process, error) {
		if c.Hold != nil {
			// Not ExtraFiles, which would cover the user's own descriptor 3.
			fd, err := inheritable(c.Hold)
			if err != nil {
				return nil, err
			}
			defer syscall.Close(fd) //nolint:errcheck // a duplicate
		}
		if err := cmd.Start(); err != nil {
			return nil, err
		}
		c.started(cmd.Process.Pid)
		return cmd.Process, nil
	})
	if err != nil {
		return 0, err
	}
	defer s.release()
	err = cmd.Wait()
	if errors.Is(err, exec.ErrWaitDelay) {
		return 0, nil
	}
	return exitCode(err)
}

// inheritable duplicates f onto a descriptor that stays open across exec.
func inheritable(f *os.File) (int, error) {
	return syscall.Dup(int(f.Fd()))
}

// exitCode reports death by a signal as shells do.
func exitCode(err error) (int, error) {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}

func signalled(sig syscall.Signal) int { return 128 + int(sig) }
