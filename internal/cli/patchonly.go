package cli

import "github.com/tapguard/tapguard/internal/engine"

// patchOnly runs a command that reads the configuration and has no plan to guard.
func (a *app) patchOnly() error {
	a.sweep()
	p, err := a.load("")
	if err != nil {
		return err
	}
	if err := a.diagnose(p.cfg, p.ruleDiags); err != nil {
		return err
	}
	if a.inv.Command == "test" && p.guarded() {
		a.say(severityWarning, "the applies that test makes are not guarded")
	}
	if !p.patched() {
		return p.engine.Exec(a.argv)
	}

	flags, _, _ := engine.ParseFlags(a.inv.Args) // only to find -state; the engine judges the line
	return p.inSession(flags, nil, func(s *session) error {
		to := toUser
		if a.inv.Command == "console" {
			to = toTerminal
		}
		return status(s.runPatched(to, append([]string{a.inv.Command}, a.inv.Args...)))
	})
}
