package process

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const handoffVariable = "TAPGUARD_HANDOFF"

// A Launcher starts a command through a library that has process handling of its own.
type Launcher interface {
	// Launch has the library start program with env, and waits for it.
	Launch(ctx context.Context, program string, env map[string]string) error
	// Arguments returns the command's arguments, given those that the library chose.
	Arguments(chosen []string) []string
}

// orders tell the hand-off what to become.
type orders struct {
	Path  string
	Env   []string
	Group int
	Stdio [3]int
}

// A greeting is the hand-off's answer to its orders.
type greeting struct {
	PID  int
	Args []string // as the library gave them
}

// HandOff is Run for a command that a launcher starts. The launcher's arguments
// follow c.Args. c.Hold must be set.
//
// terraform-exec kills the engine when its parent dies, puts it in a process
// group of its own, reads its output through pipes, and drops TF_WORKSPACE,
// TF_LOG and more from its environment. So the program that it is given is tf
// itself, which undoes all of that and then becomes the engine.
func (s *Supervisor) HandOff(c Command, stdio [3]*os.File, launcher Launcher) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	o := orders{Path: c.Path, Env: c.Env, Group: syscall.Getpgrp()}
	// Whatever else tf starts would inherit these too, and keep the engine's
	// output open. So they are closed as soon as the hand-off has them.
	var lent []int
	reclaim := sync.OnceFunc(func() {
		for _, fd := range lent {
			_ = syscall.Close(fd)
		}
	})
	defer reclaim()
	for _, f := range append(stdio[:], c.Hold) {
		fd, err := inheritable(f)
		if err != nil {
			return 0, err
		}
		lent = append(lent, fd)
	}
	copy(o.Stdio[:], lent)
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, err
	}
	syscall.CloseOnExec(pair[0])
	lent = append(lent, pair[1])
	near := os.NewFile(uintptr(pair[0]), "hand-off")

	greeted := make(chan error, 1)
	go func() {
		defer near.Close() //nolint:errcheck // closing it is what dismisses a hand-off that is not let through
		greeted <- s.greet(near, o, reclaim, func(g greeting) []string {
			c.started(g.PID)
			return slices.Concat(c.Args, launcher.Arguments(g.Args))
		})
	}()
	// Never cancelled: terraform-exec kills the engine a minute after that.
	launchErr := launcher.Launch(context.Background(), self, map[string]string{
		roleVariable:    "handoff",
		handoffVariable: strconv.Itoa(pair[1]),
	})
	reclaim() // ends greet if the hand-off never answered
	greetErr := <-greeted
	s.release()
	switch {
	case greetErr == nil:
		return exitCode(launchErr)
	case s.ctx.Err() != nil:
		return 0, ErrInterrupted
	default:
		return 0, fmt.Errorf("starting the engine: %w", errors.Join(launchErr, greetErr))
	}
}

// greet sends the orders and waits until the hand-off is back in tf's process
// group. Only then, and only if no signal has come, is it sent the arguments
// with which to start the engine.
func (s *Supervisor) greet(conn *os.File, o orders, started func(), admit func(greeting) (args []string)) error {
	var g greeting
	enc := gob.NewEncoder(conn)
	if err := enc.Encode(o); err != nil {
		return err
	}
	if err := gob.NewDecoder(conn).Decode(&g); err != nil {
		return err
	}
	started()
	return s.adopt(func() (*os.Process, error) {
		if !s.witness.alive() {
			s.cancel(ErrInterrupted) // a signal to the group is on its way to tf
			return nil, ErrInterrupted
		}
		child, err := os.FindProcess(g.PID)
		if err != nil {
			return nil, err
		}
		return child, enc.Encode(admit(g))
	})
}

func handoffMain() int {
	fmt.Fprintln(os.Stderr, becomeEngine())
	return 1
}

// becomeEngine returns only if it fails.
func becomeEngine() error {
	fd, err := strconv.Atoi(os.Getenv(handoffVariable))
	if err != nil {
		return err
	}
	syscall.CloseOnExec(fd)
	conn := os.NewFile(uintptr(fd), "hand-off")
	dec := gob.NewDecoder(conn)
	var o orders
	if err := dec.Decode(&o); err != nil {
		return err
	}
	if err := syscall.Setpgid(0, o.Group); err != nil {
		return err
	}
	if err := gob.NewEncoder(conn).Encode(greeting{os.Getpid(), os.Args[1:]}); err != nil {
		return err
	}
	var args []string
	if err := dec.Decode(&args); err != nil {
		return err
	}
	if err := outliveParent(); err != nil {
		return err
	}
	for to, from := range o.Stdio {
		if err := unix.Dup2(from, to); err != nil {
			return err
		}
		syscall.CloseOnExec(from)
	}
	return syscall.Exec(o.Path, append([]string{o.Path}, args...), o.Env)
}
