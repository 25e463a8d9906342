package dropin

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// unshare returns the start of a command line that runs a program in new namespaces.
// It skips the test where the system allows none, as in most containers.
func (s *site) unshare(flags ...string) []string {
	s.Helper()
	if os.Geteuid() != 0 {
		flags = append(flags, "--map-root-user")
	}
	output, err := s.command("unshare", append(flags, "true")...).CombinedOutput()
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		s.Skipf("this system allows no new namespace: %s", output)
	}
	s.check(err)
	return append([]string{"unshare"}, flags...)
}

// Under "unshare -pf", /proc is still the outer one, where tf's process ids name other processes.
func TestOwnPIDNamespace(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.hosted(s.notesDir() + reads("env", `echo "$TOKEN" > ../token`))
		line := append(s.unshare("--pid", "--fork"), s.tf, "plan")
		s.run(0, line[0], line[1:]...)

		s.wrap(`TOKEN=fetched "$ENGINE" "$@"`)
		_, stderr := s.run(0, line[0], line[1:]...)
		if !s.ranInRealDir() || s.read("../token") != "fetched\n" || strings.Contains(stderr, "warning") {
			s.Errorf("it ran in %s with %s%s", s.read("../dir"), s.read("../token"), stderr)
		}
	})
}

// The apply cannot join a process group whose leader is outside the namespace.
func TestCtrlCInOwnPIDNamespace(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.slow("")
		line := append(s.unshare("--pid", "--fork", "--kill-child"), s.tf, "apply", "-auto-approve")
		cmd := s.startProgram(line[0], line[1:]...)
		s.awaitStart()
		s.check(syscall.Kill(-cmd.Process.Pid, syscall.SIGINT))
		s.awaitOutput("Interrupt received")
		s.release()
		s.exitCode(cmd.Wait())
		s.intact(bothResources...)
	})
}
