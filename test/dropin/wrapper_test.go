package dropin

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// These tests put a script in the engine's place.

// wrap makes the engine a script with the given lines, in which $ENGINE is the real one.
func (s *site) wrap(lines string) {
	s.script("../wrapper", fmt.Sprintf("ENGINE='%s'\n%s", s.engine, lines))
	s.env = append(s.env, "TAPGUARD_ENGINE="+s.path("../wrapper"))
}

func TestHarmlessScriptPassesInSilence(t *testing.T) {
	forEngines(t, allEngines, func(s *site) {
		s.wrap(`"$ENGINE" "$@"`)
		s.hosted(s.notesDir())
		if _, stderr := s.run(0, s.tf, "plan"); strings.Contains(stderr, "warning") || !s.ranInRealDir() {
			s.Errorf("it ran in %s\n%s", s.read("../dir"), stderr)
		}
	})
}

func TestScriptThatDropsTheProvidersIsAnnounced(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.wrap(`env >&2; unset TF_REATTACH_PROVIDERS; exec "$ENGINE" "$@"`)
		s.hosted(s.notesDir())
		_, stderr := s.run(0, s.tf, "plan")
		s.contains(stderr, "does not seem to pass on TF_REATTACH_PROVIDERS, so providers run in the shadow")
		if s.ranInRealDir() {
			s.Error("it was hosted")
		}
	})
}

func TestScriptWithItsOwnDataDirIsAnnounced(t *testing.T) {
	forEngines(t, []string{"tofu"}, func(s *site) {
		s.wrap(fmt.Sprintf(`TF_DATA_DIR='%s' exec "$ENGINE" "$@"`, s.path("../data")))
		s.hosted(s.notesDir())
		_, stderr := s.run(0, s.tf, "plan")
		s.contains(stderr, "shell is not hosted (it is not installed in "+s.path(".terraform")+"), so it runs in the shadow")
		if _, err := os.Stat(s.path("../dir")); err != nil {
			s.Error(err)
		}
	})
}
