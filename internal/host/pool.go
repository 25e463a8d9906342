package host

import (
	"context"
	"sync"

	"github.com/tapguard/tapguard/internal/host/plugin"
)

// A pool holds the processes of one provider.
//
// The engine starts a process each time that it needs the schema, validates, or
// walks its graph, and ends it afterwards. To a host it only opens a connection,
// which it never closes. So calls that need no configuration share one process,
// the blank, and a connection that sends a configuration takes the blank for its own.
type pool struct {
	start func(context.Context) (*plugin.Process, error)
	// latest is the newest worker of each configuration, if the job repeats.
	latest map[string]*worker

	ctx     context.Context // ends the starts that are under way
	cancel  context.CancelFunc
	mu      sync.Mutex
	blank   *worker
	workers []*worker
}

// A worker is a provider's process, from the moment that it is asked for.
type worker struct {
	process func() (*plugin.Process, error) // waits for its start
	stop    func()
	// asked is done once it has been asked for its schema.
	asked sync.Once

	// The pool's mutex guards the rest.
	calls     int     // under way
	kept      bool    // it holds something open for the engine
	successor *worker // takes its calls from now on
}

func newPool(start func(context.Context) (*plugin.Process, error), repeats bool) *pool {
	p := &pool{start: start}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	if repeats {
		p.latest = map[string]*worker{}
	}
	return p
}

// warm starts the blank ahead of its first call.
func (p *pool) warm() { p.release(p.acquire(nil)) }

// acquire returns the worker for a call on a connection that has the given one,
// or none yet. release must follow.
func (p *pool) acquire(own *worker) *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	w := own
	if w == nil {
		w = p.ensureBlank()
	}
	for w.successor != nil {
		w = w.successor
	}
	w.calls++
	return w
}

func (p *pool) release(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.calls--
	w.stopIfRetired()
}

// claim returns a worker that no other connection will configure.
func (p *pool) claim() *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	w := p.ensureBlank()
	p.blank = nil
	return w
}

func (p *pool) ensureBlank() *worker {
	if p.blank != nil {
		return p.blank
	}
	w := &worker{process: sync.OnceValues(func() (*plugin.Process, error) { return p.start(p.ctx) })}
	w.stop = sync.OnceFunc(func() {
		if process, err := w.process(); err == nil {
			process.Stop()
		}
	})
	go w.process() //nolint:errcheck // each call gets the error
	p.blank = w
	p.workers = append(p.workers, w)
	return w
}

// keep protects a worker that has opened an ephemeral resource, such as a tunnel.
func (p *pool) keep(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.kept = true
}

// configured notes a worker's configuration. In a job that repeats, it retires
// the last worker that had the same, or each run of a test would leave two behind.
func (p *pool) configured(w *worker, configuration []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.latest == nil {
		return
	}
	old := p.latest[string(configuration)]
	p.latest[string(configuration)] = w
	if old != nil && old != w && !old.kept {
		old.successor = w
		old.stopIfRetired()
	}
}

func (w *worker) stopIfRetired() {
	if w.successor != nil && w.calls == 0 {
		go w.stop() // close waits for it
	}
}

// close ends every process. The engine has ended, so none is added meanwhile.
func (p *pool) close() {
	p.cancel()
	p.mu.Lock()
	workers := p.workers
	p.mu.Unlock()

	var wg sync.WaitGroup
	for _, w := range workers {
		wg.Go(w.stop)
	}
	wg.Wait()
}
