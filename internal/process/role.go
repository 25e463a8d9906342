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

const roleVariable = "TAPGUARD_ROLE"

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
		// "pkill tf" must not reach a helper. Only Linux has this file.
		_ = os.WriteFile("/proc/self/comm", []byte("tapguard-"+role), 0)
		os.Exit(run())
	}
}

func helper(role string, args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.Background(), self, args...)
	cmd.Args[0] = "tapguard-" + role
	cmd.Env = []string{roleVariable + "=" + role}
	return cmd, nil
}
