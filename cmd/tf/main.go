// Command tf stands in for tofu or terraform. It patches the configuration by
// the rules in tap.hcl, checks each change to a UDS package against the live
// cluster, and adds exact provider versions to plan and schema JSON.
package main

import (
	"os"
	"runtime/debug"

	"github.com/tapguard/tapguard/internal/cli"
	"github.com/tapguard/tapguard/internal/early" // may become the engine before main starts
)

func main() {
	early.Done()

	// Go ends a crash with exit code 2, which -detailed-exitcode gives for a good plan.
	// This makes it end by SIGABRT instead.
	debug.SetTraceback("crash")

	os.Exit(cli.Main(os.Args, os.Environ(), os.Stdin, os.Stdout, os.Stderr))
}
