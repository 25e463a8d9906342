package host

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
)

// A wrapper is a script or a shim that tf starts in the engine's place. Without tf,
// providers would inherit whatever it does to the engine. The host gives them what it
// can of that, and says what it cannot.

// engineEnv returns what a provider would have inherited from the engine. A
// wrapper may have added to the user's, as one that fetches credentials does.
func (s *server) engineEnv() engine.Env {
	if !s.Wrapped {
		return s.Env
	}
	env, err := process.Environ(s.gate.admitted())
	if err != nil {
		s.warnOfEscape("environment")
		return s.Env
	}
	return engine.Env(env).Unlent()
}

// takeSurroundings takes the engine's umask, for providers to inherit. They cannot be
// put into its namespaces, which would take privileges, so the user is warned of those.
func (s *server) takeSurroundings() {
	if !s.Wrapped {
		return
	}
	engines, enginesErr := process.SurroundingsOf(s.gate.admitted())
	own, ownErr := process.SurroundingsOf(os.Getpid())
	if errors.Join(enginesErr, ownErr) != nil {
		return // this system does not show them, as docs/differences.md says
	}
	syscall.Umask(engines.Umask)

	escaped := slices.DeleteFunc(slices.Sorted(maps.Keys(own.Confinement)), func(name string) bool {
		return own.Confinement[name] == engines.Confinement[name]
	})
	if len(escaped) > 0 {
		s.warnOfEscape(strings.Join(escaped, ", "))
	}
}

func (s *server) warnOfEscape(what string) {
	if s.warned.CompareAndSwap(false, true) {
		fmt.Fprintf(s.stderr, "tf: warning: hosted providers do not get what the engine's script has set up for it: %s\n", what)
		fmt.Fprintln(s.stderr, "tf: hint: have the script start tf, and set TAPGUARD_ENGINE to the engine itself")
	}
}
