package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A contest is two commands that do the same work.
type contest struct {
	subject, baseline command
	reset             func() error               // if set, runs untimed before each command
	count             func() (int, error)        // if set, reads a counter of requests
	check             func(sample) (note string) // if set, remarks on the last run of the subject
	close             func()                     // if set, ends what the row has started
	compareMemory     bool                       // also report the ratio of the two commands' peak memory
	leastPairs        int                        // if set, takes the place of minPairs
}

// A command runs in a directory below the row's. Its words are split at spaces.
type command struct{ dir, words string }

// A sample is what one run cost.
type sample struct {
	Seconds  float64
	Memory   int64 // bytes, of the largest process
	Written  int64 // bytes, to any file system
	requests int
}

// Each row gets as many pairs of runs as fit in its budget, within these bounds.
const minPairs, maxPairs = 3, 200

// compare returns the table's cells for c. The first pair of runs warms the
// caches and is not counted, and the order within a pair alternates.
func (b *bench) compare(c contest) (string, error) {
	var samples [2][]sample
	deadline := time.Now().Add(b.budget)
	for pair := 0; pair <= cmp.Or(c.leastPairs, minPairs) || (pair <= maxPairs && time.Now().Before(deadline)); pair++ {
		for turn := range 2 {
			side := (pair + turn) % 2
			s, err := b.measure(c, [2]command{c.subject, c.baseline}[side])
			if err != nil {
				return "", err
			}
			if pair > 0 {
				samples[side] = append(samples[side], s)
			}
		}
	}
	return summarize(samples[0], samples[1], c), nil
}

func summarize(subject, baseline []sample, c contest) string {
	var ours, theirs, ratios []float64
	var memory, theirMemory int64
	for i, s := range subject {
		ours, theirs = append(ours, s.Seconds), append(theirs, baseline[i].Seconds)
		ratios = append(ratios, s.Seconds/baseline[i].Seconds)
		memory = max(memory, s.Memory)
		theirMemory = max(theirMemory, baseline[i].Memory)
	}
	also := fmt.Sprintf("%d pairs", len(subject))
	if c.check != nil {
		also += ", " + c.check(subject[len(subject)-1])
	}
	if c.compareMemory {
		also += fmt.Sprintf(", %.1f× the memory", float64(memory)/float64(theirMemory))
	}
	a, b := quantile(ours, 0.5), quantile(theirs, 0.5)
	return fmt.Sprintf("%.0f ms | %.0f ms | %.2f× (%.2f–%.2f) | %d MB | %s",
		1000*a, 1000*b, a/b, quantile(ratios, 0.25), quantile(ratios, 0.75), memory/1e6, also)
}

// quantile interpolates between the two nearest values.
func quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	at := q * float64(len(sorted)-1)
	below := int(at)
	return sorted[below] + (at-float64(below))*(sorted[min(below+1, len(sorted)-1)]-sorted[below])
}

func (b *bench) measure(c contest, cmd command) (sample, error) {
	var s sample
	if c.reset != nil {
		if err := c.reset(); err != nil {
			return s, err
		}
	}
	if c.count == nil {
		c.count = func() (int, error) { return 0, nil }
	}
	before, err := c.count()
	if err != nil {
		return s, err
	}
	self, err := os.Executable()
	if err != nil {
		return s, err
	}
	var stderr bytes.Buffer
	child := exec.CommandContext(b.ctx, self, append([]string{probeFlag}, strings.Fields(cmd.words)...)...)
	child.Dir, child.Env, child.Stderr = filepath.Join(b.Dir, b.dir, cmd.dir), b.Env, &stderr
	out, err := child.Output()
	// A guard that only warns has not done the work.
	if err != nil || strings.Contains(stderr.String(), "tf: warning") {
		return s, fmt.Errorf("%s did not run cleanly (%s):\n%s", cmd.words, child.ProcessState, &stderr)
	}
	if err := json.Unmarshal(out, &s); err != nil {
		return s, err
	}
	after, err := c.count()
	s.requests = after - before
	return s, err
}

const probeFlag = "-probe"

// probe runs a command and prints its sample. It is a fresh process because
// Linux starts a child's peak memory at its parent's.
func probe(args []string) int {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	s := sample{Seconds: time.Since(start).Seconds()}
	usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	s.Memory, s.Written = usage.Maxrss, usage.Oublock*512
	if runtime.GOOS == "linux" {
		s.Memory *= 1024
	}
	if json.NewEncoder(os.Stdout).Encode(s) != nil {
		return 1
	}
	return 0
}
