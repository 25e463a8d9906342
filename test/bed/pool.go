package bed

import (
	"context"
	"sync"
)

// A Pool lends out clusters. Zarf's records live in one fixed namespace, so
// tests cannot share a cluster, but wiping one is far quicker than starting one.
// The zero Pool is ready for use.
type Pool struct {
	mu        sync.Mutex
	all, idle []*Cluster
}

// Get returns a cluster with nothing deployed, for the caller alone.
func (p *Pool) Get(ctx context.Context) (*Cluster, error) {
	if c := p.pop(); c != nil {
		return c, c.Wipe(ctx)
	}
	c, err := StartCluster(ctx)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all = append(p.all, c)
	return c, nil
}

func (p *Pool) pop() *Cluster {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	c := p.idle[0]
	p.idle = p.idle[1:]
	return c
}

// Put takes back a cluster that Get returned.
func (p *Pool) Put(c *Cluster) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// Close stops every cluster. Call it when all tests have ended.
func (p *Pool) Close() {
	for _, c := range p.all {
		c.Close()
	}
}
