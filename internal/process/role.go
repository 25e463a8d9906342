// Package process runs the engine as if the user had started it: on the same
// terminal, in the same process group, with each signal delivered once, and
// able to finish writing state whatever happens to tf.
//
// Three small jobs need a process of their own. tf starts its own executable
// for them: see the witness, the relay and the hand-off.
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

// A helper runs from init, where the main goroutine is still on the thread
// that the parent forked, which the witness and the hand-off both rely on. It
// also spares them the start-up of the packages that sort after this one.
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
