package dropin

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tapguard/tapguard/internal/process"
)

func (s *site) descriptors(pid int) int {
	return len(must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid)))(s.T))
}

// The engine tests once a second whether the host lives, which must not cost it a descriptor each time.
func TestWaitingEngineKeepsItsDescriptorsLevel(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.slowPlan()
		cmd := s.start("plan")
		s.awaitStart()
		engine := s.only(cmd.Process.Pid, "tofu", "terraform")
		before := s.descriptors(engine)
		time.Sleep(3 * time.Second)
		if after := s.descriptors(engine); after > before {
			s.Errorf("the engine had %d descriptors, and now has %d", before, after)
		}
		s.release()
		s.check(cmd.Wait())
	})
}

// Each run configures the provider in another way, and the first and the last stop to be counted.
func TestLongTestStaysLevel(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		const runs = 200
		var test strings.Builder
		for i := 1; i <= runs; i++ {
			fmt.Fprintf(&test, "run \"r%d\" {\n  command = plan\n  variables {\n    run = %d\n  }\n}\n", i, i)
		}
		s.write("main.tftest.hcl", test.String())
		pause := fmt.Sprintf(`case $SETTING in 1|%d) touch at-$SETTING; until [ -e past-$SETTING ]; do sleep 0.05; done; esac`, runs)
		s.hosted("variable \"run\" {}\nprovider \"shell\" {\n  setting = var.run\n}\n" + reads("pause", pause))
		// Keys for TLS would take most of the time. So would the second that a provider built with -race sleeps when it exits.
		cmd := s.startProgram("sh", "-c", `ulimit -n 1024; TF_DISABLE_PLUGIN_TLS=1 GORACE=atexit_sleep_ms=0 exec "$0" test`, s.tf)

		var descriptors, processes []int
		for _, run := range []string{"1", strconv.Itoa(runs)} {
			s.awaitFor(patience, "run "+run, func() bool { return s.exists("at-"+run) || !process.Running(cmd.Process.Pid) })
			descriptors = append(descriptors, s.descriptors(s.only(cmd.Process.Pid, "tofu", "terraform")))
			below := descendants(cmd.Process.Pid) // Linux keeps 15 bytes of a name
			processes = append(processes, len(slices.Concat(below["dropin.test"], below["terraform-provi"])))
			s.write("past-"+run, "")
		}
		s.check(cmd.Wait())
		s.Logf("descriptors: %v; providers and their starters: %v", descriptors, processes)
		// A provider from the run's validation may still be on its way out.
		if descriptors[1] > descriptors[0]+5 || processes[0] < 2 || processes[1] > processes[0]+2 {
			s.Error("they have grown")
		}
	})
}
