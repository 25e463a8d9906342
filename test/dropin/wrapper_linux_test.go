package dropin

import (
	"os"
	"strings"
	"testing"
)

func TestProvidersGetAScriptsUmask(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.wrap(`umask 077; exec "$ENGINE" "$@"`)
		s.hosted(reads("secret", "touch secret"))
		_, stderr := s.run(0, "sh", "-c", `umask 022; exec "$0" plan`, s.tf)
		if mode := must(os.Stat(s.path("secret")))(s.T).Mode().Perm(); mode != 0o600 || strings.Contains(stderr, "warning") {
			s.Errorf("the provider's file has mode %v\n%s", mode, stderr)
		}
	})
}

func TestEscapeFromAScriptsNamespaceIsAnnounced(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		const warning = "hosted providers do not get what the engine's script has set up for it: "
		s.hosted(reads("network", "readlink /proc/self/ns/net > ../network"))
		isolated := s.unshare("--net")
		s.wrap("exec " + strings.Join(isolated, " ") + ` "$ENGINE" "$@"`)
		_, stderr := s.run(0, s.tf, "plan")
		s.contains(stderr, warning, "network namespace", "have the script start tf")

		// The hint is followed.
		_, stderr = s.run(0, isolated[0], append(isolated[1:], "env", "TAPGUARD_ENGINE="+s.engine, s.tf, "plan")...)
		if own := must(os.Readlink("/proc/self/ns/net"))(s.T); s.read("../network") == own+"\n" || strings.Contains(stderr, "warning") {
			s.Errorf("the provider ran in %s%s", s.read("../network"), stderr)
		}
	})
}
