// Package cli is tf's command line. It finds the command in a table, parses tf's own
// flags, and picks the exit code. Package run carries the commands out.
package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/host"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/run"
)

// engineCommands are the engine's commands in which tf may have business. It passes the others through.
// Package early must list each of them too, or it hands them to the engine first.
var engineCommands = map[string]func(run.Call) error{
	"plan":      run.Plan,
	"apply":     run.Apply,
	"destroy":   run.Apply,
	"refresh":   run.Refresh,
	"import":    run.Import,
	"validate":  run.PatchOnly,
	"console":   run.PatchOnly,
	"graph":     run.PatchOnly,
	"test":      run.PatchOnly,
	"show":      run.Show,
	"providers": run.Providers,
}

// Main runs tf and returns its exit code, unless it replaces the process with the
// engine. argv starts with the program's name.
func Main(argv, env []string, stdin, stdout, stderr *os.File) int {
	if process.Assume(host.Role, argv) {
		return host.Main(stdin, stdout, stderr)
	}
	if host.IsStarter(argv[0]) {
		return host.StarterMain(argv[0], env, stdin, stdout, stderr)
	}
	call := run.Call{Argv: argv, Env: env, Stdin: stdin, Stdout: stdout, Stderr: stderr}
	err := dispatch(&call)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[run.Exit](err); ok {
		return int(code)
	}
	call.SayError(err)
	return int(run.Failed)
}

// dispatch completes the call from its arguments, and runs its command.
func dispatch(call *run.Call) error {
	env, err := engine.Reclaim(call.Argv, call.Env)
	if err != nil {
		return err
	}
	call.Env = env
	args := call.Argv[1:]
	completing := env.Get("COMP_LINE") != ""

	// TF_CLI_ARGS is meant for the engine, so tf's own commands are read without it.
	call.Invocation, _ = engine.ReadInvocation(args, engine.Env{}.Get)
	if isOwnGroup(call.Invocation.Command) && !completing {
		return runOwn(call)
	}
	call.Invocation, err = engine.ReadInvocation(args, env.Get)
	if err != nil {
		return err
	}

	inv := call.Invocation
	call.NoColour = slices.Contains(inv.Args, "-no-color")
	command, managed := engineCommands[inv.Command]
	switch {
	case inv.Unread != "" && (managed || slices.ContainsFunc(inv.Args, isEngineCommand)):
		// A newer engine may know the flag, and would then run without rules or guards.
		return fmt.Errorf("tf does not know the global option %s; a command's own options follow the command", inv.Unread)
	case managed && !inv.Inert:
		return command(*call)
	case inv.Command == "" && !completing && (len(args) == 0 || slices.ContainsFunc(args, engine.IsHelp)):
		return run.Help(*call)
	}
	return run.PassThrough(*call)
}

func isEngineCommand(word string) bool { return engineCommands[word] != nil }
