package bed

import (
	"context"
	"strings"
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

// Wipe removes the Secrets, ConfigMaps, CRDs and permissions that tests added.
// Namespaces stay, empty: no controller is there to finish deleting them.
func (c *Cluster) Wipe(ctx context.Context) error {
	const rbac, added = "/apis/rbac.authorization.k8s.io/v1/", "?labelSelector=!kubernetes.io/bootstrapping"
	collections := []string{rbac + "clusterroles" + added, rbac + "clusterrolebindings" + added}
	namespaces, err := c.List(ctx, "/api/v1/namespaces")
	if err != nil {
		return err
	}
	for _, ns := range namespaces {
		in := "namespaces/" + ns.Metadata.Name
		collections = append(collections, rbac+in+"/roles"+added, rbac+in+"/rolebindings"+added)
		if !strings.HasPrefix(ns.Metadata.Name, "kube-") {
			collections = append(collections, "/api/v1/"+in+"/secrets", "/api/v1/"+in+"/configmaps")
		}
	}
	for _, path := range collections {
		if err := c.Delete(ctx, path); err != nil {
			return err
		}
	}
	if err := c.wipeCRDs(ctx); err != nil {
		return err
	}
	return c.seed(ctx)
}
