// Package process runs the engine as if the user had started it: on the same
// terminal, in the same process group, with each signal delivered once, and
// able to finish writing state whatever happens to tf.
//
// Three small jobs need a process of their own. tf starts its own executable
// for them. The witness tells who else has received a signal. The [Relay] carries
// the engine's output, and edits it so that a plan and its apply read as the one
// command that was typed. The hand-off frees the engine from terraform-exec's
// process handling.
package process

import (
	"context"
	"os"
	"os/exec"
	"runtime"
)

const (
	roleVariable = "TAPGUARD_ROLE"
	namePrefix   = "tapguard-"
)

var roles = map[string]func() int{
	"witness": witnessMain,
	"relay":   relayMain,
	"handoff": handoffMain,
}

// A helper runs from init, because the main goroutine is then still on the thread
// that the parent forked. The witness and the hand-off both rely on that. It also
// spares the helpers the start-up of the packages that are initialised later.
func init() {
	role := os.Getenv(roleVariable)
	if run, ok := roles[role]; ok {
		runtime.LockOSThread()
		takeName(role)
		os.Exit(run())
	}
}

// takeName keeps "pkill tf" from reaching a helper. Only Linux has this file.
func takeName(role string) { _ = os.WriteFile("/proc/self/comm", []byte(namePrefix+role), 0) }

// Assume reports whether tf was started as the helper of another package, which
// needs the whole program initialised. If so, the process takes the role's name.
func Assume(role string, argv []string) bool {
	if argv[0] != namePrefix+role {
		return false
	}
	takeName(role)
	return true
}

// Helper returns a command that starts tf's own executable in a role.
func Helper(role string, args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.Background(), self, args...)
	cmd.Args[0] = namePrefix + role
	cmd.Env = []string{roleVariable + "=" + role}
	return cmd, nil
}
