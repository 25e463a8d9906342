package render

import (
	"os"
	"runtime/metrics"
	"syscall"
	"time"
)

const (
	maxArchive = 32 << 20 // bytes of a chart's archive
	maxOutput  = 32 << 20 // bytes that its templates give
)

// limits are what one job may take.
type limits struct {
	// Time is processor time. A busy machine or a slow answer to a lookup uses none of it.
	Time   time.Duration
	Memory int64
}

var defaultLimits = limits{Time: 15 * time.Second, Memory: 1 << 30}

// A child ends with one of these codes when it passes a limit. Go itself uses 2.
const (
	exitTime   = 3
	exitMemory = 4
)

// watch ends the process if it passes a limit before stop is called.
func watch(l limits) (stop func()) {
	deadline := processorTime() + l.Time
	done := make(chan struct{})
	go func() {
		ticks := time.Tick(20 * time.Millisecond)
		for {
			select {
			case <-done:
				return
			case <-ticks:
			}
			if processorTime() > deadline {
				os.Exit(exitTime)
			}
			if memoryInUse() > l.Memory {
				os.Exit(exitMemory)
			}
		}
	}()
	return func() { done <- struct{}{} }
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// memoryInUse counts the stacks too, which is where a template that calls itself grows.
func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}
