// Package survey reads what a forecast needs: package sources, Zarf's records, Helm's releases and the cluster's objects.
// It is the only reader of the guards, before an apply and in flight.
//
// A read that fails is no error here. It becomes a fact, which the checks judge.
package survey

import (
	"context"
	"errors"
	"io"
	"maps"
	"sync"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/render"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A Surveyor makes the forecasts of one run. It is safe for concurrent use.
type Surveyor struct {
	Env      zarf.Env
	Progress io.Writer // a terminal on which to say what is slow, or nil
	Renderer render.Renderer

	sources zarf.SourceReader
}

// A Question is a request, and where to look for what it needs.
type Question struct {
	forecast.Request
	// Locate says where a source is. deployed is true for the source in state, and false for the planned one.
	Locate func(d forecast.Deployment, deployed bool) Place
	// Known are the sources of the changes that are not judged, by address.
	Known map[string]fact.Source
	// KubeContext is the context to read, or empty for the current one.
	KubeContext string
}

// A Result is a forecast, and how it was reached.
type Result struct {
	*forecast.Forecast
	Client  *zarf.Client           // nil if no cluster was asked
	Sources map[string]fact.Source // the planned ones that were read, by address
	Digests map[string]string      // what those that are OCI references resolved to

	deployed map[string]fact.Source
	releases map[fact.Release]fact.LiveRelease
}

// Forecast reads afresh all that a question needs, but for archives that have not changed.
func (s *Surveyor) Forecast(ctx context.Context, q Question) Result {
	q.ReadsReleases, q.ReadsObjects = true, true
	draft := forecast.Begin(q.Request)
	needs := draft.Needs()

	var r Result
	var cluster fact.Cluster
	readCluster := func() { r.Client, cluster = s.readCluster(ctx, q.KubeContext) }
	var reading sync.WaitGroup
	// In flight the renderings are mostly remembered, and need no child.
	if len(needs.Deployments) > 0 && q.InFlight == nil {
		reading.Go(s.Renderer.Warm)
	}
	if needs.Cluster && q.InFlight == nil {
		reading.Go(readCluster)
	}
	r.Sources, r.Digests = s.readSources(ctx, needs.Deployments, func(d forecast.Deployment) Place { return q.Locate(d, false) })
	draft.AddSources(overlaid(q.Known, r.Sources))
	reading.Wait()
	// In flight the cluster is read last, so that it is as fresh as can be, and only if the source needs one.
	if q.InFlight != nil && draft.Needs().Cluster {
		readCluster()
	}

	if r.Client != nil {
		fetchRecords(ctx, r.Client, &cluster, needs, r.Sources)
	}
	if cluster.Reached {
		r.deployed = s.readDeployed(ctx, q, needs, r.Sources)
	}
	draft.AddCluster(cluster, r.deployed)

	r.releases = map[fact.Release]fact.LiveRelease{}
	for wanted := draft.WantedReleases(); len(wanted) > 0 && ctx.Err() == nil; wanted = draft.WantedReleases() {
		releases := r.Client.Releases(ctx, wanted)
		draft.AddReleases(releases)
		maps.Copy(r.releases, releases)
	}
	s.sources.AddComponents(ctx, draft.WantedComponents())
	for _, source := range overlaid(r.deployed, r.Sources) {
		s.sources.Forget(source.Files)
	}
	world := s.newWorld(ctx, r.Client)
	defer world.close()
	r.Forecast = draft.FinishWithObjects(world)
	return r
}

// Again works the forecast out once more from the same reads, for a question whose other changes have moved on.
func (r Result) Again(q Question) *forecast.Forecast {
	q.ReadsReleases = true
	draft := forecast.Begin(q.Request)
	draft.AddSources(q.Known)
	draft.AddCluster(r.Cluster, r.deployed)
	draft.AddReleases(r.releases)
	return draft.FinishLike(r.Forecast)
}

// Asked returns the cluster that was asked, as a report names it, or nil.
func (r Result) Asked() *report.Cluster {
	if r.Client == nil {
		return nil
	}
	return &report.Cluster{Context: r.Client.Context, Server: r.Client.Server, UID: r.Cluster.UID}
}

func overlaid(lower, upper map[string]fact.Source) map[string]fact.Source {
	all := map[string]fact.Source{}
	maps.Copy(all, lower)
	maps.Copy(all, upper)
	return all
}

// readCluster reads what can be asked before the sources are known. The client is nil if the kubeconfig gives none.
func (s *Surveyor) readCluster(ctx context.Context, kubeContext string) (*zarf.Client, fact.Cluster) {
	client, err := s.Env.OpenCluster(kubeContext)
	if errors.Is(err, zarf.ErrNoServer) {
		return nil, fact.Cluster{Problem: err.Error(), Outage: fact.Unnamed}
	}
	if err != nil {
		return nil, fact.Cluster{Problem: err.Error()}
	}
	cluster := client.Read(ctx)
	if cluster.Reached {
		cluster.HelmElsewhere = client.HelmElsewhere(ctx, cluster.UID)
	}
	return client, cluster
}

// fetchRecords gets by name the records that the list lacks.
func fetchRecords(ctx context.Context, client *zarf.Client, cluster *fact.Cluster, needs forecast.Needs, sources map[string]fact.Source) {
	// The records of new packages are asked for only where there is no list, or each create would cost a request.
	var planned []string
	for _, d := range needs.Deployments {
		if pkg := sources[d.Address].Package; pkg != nil && !cluster.Listed {
			planned = append(planned, fact.ID{Namespace: d.Namespace, Name: pkg.Metadata.Name}.Secret())
		}
	}
	if len(needs.Secrets) == 0 {
		client.Fetch(ctx, cluster, planned, nil)
		return
	}
	// Credentials that reach only the managed packages cannot reach one that is being added.
	client.Fetch(ctx, cluster, needs.Secrets, planned)
}
