package render

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/tapguard/tapguard/internal/fact"
)

// maxChildren bounds the memory that rendering can take on a machine with many cores.
const maxChildren = 4

// A Renderer renders releases. Its zero value is ready, and it is safe for concurrent use.
// The children that it starts serve later jobs too, and end when the program does.
type Renderer struct {
	Memory *Memory // may be nil

	limits limits // the zero value stands for defaultLimits

	warmed sync.Once
	once   sync.Once
	turns  chan struct{} // has an entry for each job under way

	mu   sync.Mutex
	idle []*child // the one that has waited longest comes first
}

// Render renders one release. The same job with the same answers to its lookups gives the same result.
// lookup is called on the caller's goroutine, once for each thing that the templates ask for.
func (r *Renderer) Render(ctx context.Context, job fact.RenderJob, lookup fact.Lookup) fact.Rendering {
	if len(job.Chart) > maxArchive {
		return fact.Rendering{Problem: fmt.Sprintf("the chart's archive is larger than the limit of %d MiB", maxArchive>>20)}
	}

	ask := request{Job: job, Limits: cmp.Or(r.limits, defaultLimits)}
	if job.Chart != nil {
		ask.Chart = sha256.Sum256(job.Chart)
	}

	var rendering fact.Rendering
	encoded, err := r.recallOrRender(ctx, ask, lookup)
	if err == nil {
		err = decoding.Unmarshal(encoded, &rendering)
	}
	if err != nil {
		return fact.Rendering{Problem: err.Error()}
	}
	return rendering
}

func (r *Renderer) recallOrRender(ctx context.Context, ask request, lookup fact.Lookup) ([]byte, error) {
	if r.Memory == nil {
		return r.renderInTurn(ctx, ask, lookup)
	}
	key := keyOf(ask)
	if known := r.Memory.get(key); known != nil {
		return known, nil
	}
	lookedUp := false
	rendering, err := r.renderInTurn(ctx, ask, func(ref fact.Ref) fact.Found {
		lookedUp = true
		return lookup(ref)
	})
	if err == nil && !lookedUp {
		r.Memory.put(key, rendering)
	}
	return rendering, err
}

// renderInTurn waits until a child may be given the job.
func (r *Renderer) renderInTurn(ctx context.Context, ask request, lookup fact.Lookup) ([]byte, error) {
	r.once.Do(func() { r.turns = make(chan struct{}, min(runtime.GOMAXPROCS(0), maxChildren)) })
	select {
	case r.turns <- struct{}{}:
		defer func() { <-r.turns }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}

	rendering, err := r.renderIn(ctx, r.takeIdle(ask.Chart), ask, lookup)
	if errors.Is(err, errKilled) {
		// Something else ended the child, perhaps while it was idle. That says nothing of the chart.
		return r.renderIn(ctx, nil, ask, lookup)
	}
	return rendering, err
}

// Warm starts the first child, so that its start-up overlaps the caller's other work. Later calls do nothing.
func (r *Renderer) Warm() {
	r.warmed.Do(func() {
		if c, err := startChild(); err == nil { // Render tries again, and reports the error
			r.putBack(c)
		}
	})
}

// renderIn gives the job to a child, or to a new one if c is nil.
func (r *Renderer) renderIn(ctx context.Context, c *child, ask request, lookup fact.Lookup) ([]byte, error) {
	if c == nil {
		var err error
		c, err = startChild()
		if err != nil {
			return nil, fmt.Errorf("starting the process that renders: %w", err)
		}
	}
	rendering, err := c.render(ctx, ask, lookup)
	if err == nil {
		r.putBack(c)
	}
	return rendering, err
}

// takeIdle returns an idle child, if there is one. It prefers one that has the chart loaded.
func (r *Renderer) takeIdle(chart digest) *child {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.idle) == 0 {
		return nil
	}
	i := max(0, slices.IndexFunc(r.idle, func(c *child) bool { return c.chart == chart }))
	c := r.idle[i]
	r.idle = slices.Delete(r.idle, i, i+1)
	return c
}

func (r *Renderer) putBack(c *child) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, c)
}
