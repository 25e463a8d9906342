package engine

import (
	"bytes"
	"time"
)

// TakesProviders reports whether TF_REATTACH_PROVIDERS gets through a shim to the engine.
//
// Both engines read that variable before they look at their command, and quote a
// network that they do not know. The network's name is given with an escape, so that a
// script which only prints its environment is not mistaken for the engine.
func (e Engine) TakesProviders(env Env, chdir string) bool {
	const setting = `TF_REATTACH_PROVIDERS={"tapguard/probe": {"Addr": {"Network": "tapguard\u002dprobe"}}}`
	cmd := e.question(env.With(setting), WithChdir(chdir, []string{"providers", "-help"}))
	// A process that the shim leaves behind may hold the pipe.
	cmd.WaitDelay = time.Second
	out, _ := cmd.CombinedOutput() // it is meant to fail
	return bytes.Contains(out, []byte("tapguard-probe"))
}
