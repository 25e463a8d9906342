package run

import "github.com/tapguard/tapguard/internal/engine"

// PatchOnly runs a command that reads the configuration and has no plan to guard.
func PatchOnly(call Call) error {
	sweep(call)
	c, err := load(call, "")
	if err != nil {
		return err
	}
	if err := c.requirePatches(); err != nil {
		return err
	}
	command, args := call.Invocation.Command, call.Invocation.Args
	if command == "test" && c.guarded() {
		c.say(severityWarning, "the applies that test makes are not guarded")
	}
	if !c.patched() {
		return c.becomeEngine()
	}

	if command == "test" && c.Config.Index.RunsLocalCommands() {
		c.say(severityWarning, "under test, provisioners run in the shadow, among links to your files")
	}
	to := toUser
	if command == "console" {
		to = toTerminal
	}
	flags, _, _ := engine.ParseFlags(args) // only to find -state; the engine judges the line
	return c.inSession(flags, nil, func(s *session) error {
		return status(s.runPatched(to, append([]string{command}, args...)))
	})
}
