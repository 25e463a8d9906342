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

	ctx     context.Context // ends the starts that are under way
	cancel  context.CancelFunc
	mu      sync.Mutex
	blank   *worker
	workers []*worker
}

// A worker is a provider's process, from the moment that it is asked for.
type worker struct {
	process func() (*plugin.Process, error) // waits for its start
	// asked is done once it has been asked for its schema.
	asked sync.Once
}

func newPool(start func(context.Context) (*plugin.Process, error)) *pool {
	p := &pool{start: start}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// shared returns the blank, and starts it if there is none.
func (p *pool) shared() *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ensureBlank()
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
	go w.process() //nolint:errcheck // each call gets the error
	p.blank = w
	p.workers = append(p.workers, w)
	return w
}

func (w *worker) stop() {
	if process, err := w.process(); err == nil {
		process.Stop()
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
