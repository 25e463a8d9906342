package dropin

import (
	"regexp"
	"strings"
	"testing"
)

// slowToStart matches Go's trace of the packages whose initialisation a passed command must not wait for.
var slowToStart = regexp.MustCompile(`(?m)^init (net|helm\.sh/\S+|k8s\.io/(api|client-go)/\S+|sigs\.k8s\.io/\S+) @.*`)

func TestPassThroughStartsEarly(t *testing.T) {
	t.Parallel()
	s := newSite(t, "tofu")
	s.wrap(`echo "the engine got $*"`) // a script, which adds no trace of its own
	s.env = append(s.env, "GODEBUG=inittrace=1")
	for _, line := range []string{"version", "-version", "init -upgrade", "-chdir=. output -json", "state list", "future"} {
		stdout, trace := s.run(0, s.tf, strings.Fields(line)...)
		s.contains(stdout, "the engine got "+line)
		if late := slowToStart.FindAllString(trace, -1); late != nil {
			t.Errorf("tf %s waited for:\n%s", line, strings.Join(late, "\n"))
		}
	}

	if _, trace := s.run(0, s.tf, "tap", "-help"); !slowToStart.MatchString(trace) {
		t.Errorf("the trace of a full start names no slow package:\n%s", trace)
	}
}
