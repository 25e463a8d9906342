package host

import (
	"sync"
	"time"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/host/plugin"
	"github.com/tapguard/tapguard/internal/process"
)

// errStranger is what an engine is told that a provisioner has started by its
// full path. Served, it would work in the wrong directory, on providers that its
// own lock file did not choose.
var errStranger = &plugin.StatusError{
	Code: plugin.FailedPrecondition,
	Message: "tf hosts this provider for another run, from which this engine has inherited " + reattachVariable +
		". Start it as tofu, terraform or tf from PATH, or with that variable unset",
}

// A gate admits the step's own engine, and no other process.
type gate struct {
	wrapped bool

	mu     sync.Mutex
	root   int // the process that tf started
	engine int // the one that has been admitted, or 0
}

func (g *gate) open(root int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.root = root
}

// admit reports whether pid is the engine. A wrapper may start several in turn.
func (g *gate) admit(pid int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if process.Running(g.engine) {
		return pid == g.engine
	}
	ours := pid == g.root || g.wrapped && process.WrappedBy(pid, g.root, engine.IsWhole)
	if ours {
		g.engine = pid
	}
	return ours
}

func (g *gate) admitted() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.engine
}

// awaitEnd returns once the engine has ended. That takes time only if tf, or a
// wrapper, was killed before it.
func (g *gate) awaitEnd() {
	for process.Running(g.root) || process.Running(g.admitted()) {
		time.Sleep(50 * time.Millisecond)
	}
}
