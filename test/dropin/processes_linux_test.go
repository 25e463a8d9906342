package dropin

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tapguard/tapguard/internal/process"
)

// descendants returns the processes below root, by their names.
func descendants(root int) map[string][]int {
	found := map[string][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == root || !process.WrappedBy(pid, root, func(string) bool { return false }) {
			continue
		}
		name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
		key := strings.TrimSpace(string(name))
		found[key] = append(found[key], pid)
	}
	return found
}

// only returns the one process below root that has one of the names.
func (s *site) only(root int, names ...string) int {
	s.Helper()
	all := descendants(root)
	var found []int
	for _, name := range names {
		found = append(found, all[name]...)
	}
	if len(found) != 1 {
		s.Fatalf("want one of %q in %v", names, all)
	}
	return found[0]
}

func TestApplyOutlivesItsRelay(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.slow("")
		cmd := s.start("apply", "-auto-approve")
		s.awaitStart()
		relay := s.only(cmd.Process.Pid, "tapguard-relay")
		s.check(syscall.Kill(relay, syscall.SIGKILL))
		s.await("the relay's end", func() bool { return !process.Running(relay) })
		s.release()
		if code := s.exitCode(cmd.Wait()); code != 0 {
			s.Errorf("exit code %d", code)
		}
		s.contains(s.read("../output"), "Apply complete!")
		s.intact(bothResources...)
	})
}
