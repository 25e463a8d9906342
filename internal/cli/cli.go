// Package cli is tf's command line: it decides what each command needs, puts
// the steps in order, prints, and picks the exit code.
//
// Stdout belongs to the engine, except under "tf tap" and "tf guard". tf speaks
// on stderr, after "tf: ", and not at all on commands that it passes through.
package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tapguard/tapguard/internal/engine"
)

// An exit is an error that has been reported already, by tf or by the engine.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

//nolint:errname // they are exit codes first
const (
	exitFailed  exit = 1
	exitChanges exit = 2 // the engine's, under -detailed-exitcode; never used for a failure
	exitRefused exit = 3
)

// status turns what a finished command returns into an error.
func status(code int, err error) error {
	if err != nil || code == 0 {
		return err
	}
	return exit(code)
}

// An app is one invocation of tf.
type app struct {
	argv     []string // as typed
	inv      engine.Invocation
	noColour bool
}

// engineCommands are the engine's commands in which tf may have business.
var engineCommands = map[string]func(*app) error{
	"plan":      managed((*session).plan),
	"apply":     managed((*session).apply),
	"destroy":   managed((*session).apply),
	"refresh":   managed((*session).refresh),
	"import":    managed((*session).importResource),
	"validate":  (*app).patchOnly,
	"console":   (*app).patchOnly,
	"graph":     (*app).patchOnly,
	"test":      (*app).patchOnly,
	"show":      (*app).show,
	"providers": (*app).providers,
}

// Main runs tf with the given arguments and returns its exit code, unless it
// replaces the process with the engine.
func Main(argv []string) int {
	a := &app{argv: argv}
	err := a.run()
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exit](err); ok {
		return int(code)
	}
	a.say(severityError, err.Error())
	return int(exitFailed)
}

func (a *app) run() error {
	// TF_CLI_ARGS is meant for the engine, so tf's own commands are read without it.
	var err error
	if a.inv, _ = engine.ReadInvocation(a.argv, func(string) string { return "" }); isOwnGroup(a.inv.Command) && os.Getenv("COMP_LINE") == "" {
		return a.runOwn()
	}
	if a.inv, err = engine.ReadInvocation(a.argv, os.Getenv); err != nil {
		return err
	}
	a.noColour = slices.Contains(a.inv.Args, "-no-color")
	if command, ok := engineCommands[a.inv.Command]; ok && !a.inv.Inert {
		return command(a)
	}
	return a.passThrough()
}

// passThrough replaces tf with the engine.
func (a *app) passThrough() error {
	e, err := engine.Find()
	if err != nil {
		return err
	}
	return e.Exec(a.argv)
}
