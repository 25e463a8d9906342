// Package early hands a command in which tf has no business, such as "version" or
// "init", to the engine before the rest of tf has been initialised.
//
// Helm, the Kubernetes client and their libraries do 10 to 20 ms of work in their init
// functions. All of the slow ones depend on package net, and Go initialises net almost
// last. So this package runs first for as long as nothing that it imports needs net.
// TestPassThroughStartsEarly in test/dropin holds it to that.
//
// It is only a shortcut. Whatever it leaves, errors included, package cli handles in full.
// Only the main package may import it, since it would take a test binary's arguments for tf's.
package early

import (
	"os"
	"runtime/debug"
	"slices"

	"github.com/tapguard/tapguard/internal/engine"
)

// handled are the commands in which tf may have business. Each is in a table of package cli.
var handled = []string{
	"plan", "apply", "destroy", "refresh", "import", "validate", "console", "graph", "test", "show", "providers",
	"tap", "guard",
}

// gcPercent is the collector's setting from before init changed it.
var gcPercent int

// Done must be called when main starts. It gives the collector its setting back.
func Done() { debug.SetGCPercent(gcPercent) }

func init() {
	// Nearly all that the libraries allocate in their init functions stays alive,
	// and collecting meanwhile would take a third of their time.
	gcPercent = debug.SetGCPercent(400)

	if len(os.Args) == 1 {
		return // this is a request for help, or one of tf's helper processes
	}
	env, err := engine.Reclaim(os.Args, os.Environ())
	if err != nil || !passesThrough(os.Args[1:], env) {
		return
	}
	if e, err := engine.Find(env); err == nil {
		_ = e.Exec(os.Args, env) // returns only if it fails
	}
}

func passesThrough(args []string, env engine.Env) bool {
	inv, err := engine.ReadInvocation(args, env.Get)
	if err != nil || inv.Unread != "" {
		return false
	}
	if inv.Command == "" {
		return !slices.ContainsFunc(args, engine.IsHelp)
	}
	return !slices.Contains(handled, inv.Command)
}
