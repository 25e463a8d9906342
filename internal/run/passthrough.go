package run

import (
	"errors"
	"io"
	"syscall"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
)

// PassThrough replaces tf with the engine, and returns only if that fails.
func PassThrough(call Call) error {
	e, err := engine.Find(call.Env)
	if err != nil {
		return err
	}
	return e.Exec(call.Argv, call.Env)
}

// Help prints the engine's help, and then says on stderr what tf adds to it.
func Help(call Call) error {
	c, err := locate(call)
	if err != nil {
		return err
	}
	err = c.runAsTyped(c.Stdout, c.Stderr)
	c.say(severityNone, `tapguard adds two groups of commands: see "tf tap -help" for rules, and "tf guard -help" for guards`)
	return err
}

// becomeEngine is PassThrough for a run that has found nothing to do.
func (c *Context) becomeEngine() error {
	e, err := c.findEngine()
	if err != nil {
		return err
	}
	return e.Exec(c.Argv, c.Env)
}

// runAsTyped runs the engine with the user's own arguments, and with its output redirected.
func (c *Context) runAsTyped(stdout, stderr io.Writer) error {
	e, err := c.findEngine()
	if err != nil {
		return err
	}
	supervisor, err := process.Supervise()
	if err != nil {
		return err
	}
	defer supervisor.Close()
	code, err := supervisor.Run(process.Command{
		Path: e.Path, Args: c.Argv[1:], Env: e.Environ(c.Env),
		Stdin: c.Stdin, Stdout: stdout, Stderr: stderr,
	})
	if errors.Is(err, syscall.EPIPE) {
		return Exit(process.BrokenPipe)
	}
	return status(code, err)
}
