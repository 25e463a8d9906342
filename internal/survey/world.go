package survey

import (
	"context"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/kube"
	"github.com/tapguard/tapguard/internal/render"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A world answers a rollout's questions from one cluster, for one forecast.
type world struct {
	ctx      context.Context // a world lives for one call of Surveyor.Forecast
	cluster  *kube.Client
	renderer *render.Renderer
	progress *progress
}

// newWorld returns one that must be closed. It must not be asked anything if the client is nil.
func (s *Surveyor) newWorld(ctx context.Context, client *zarf.Client) *world {
	return &world{ctx: ctx, cluster: kube.New(client), renderer: &s.Renderer, progress: startProgress(s.Progress, "checking releases", 0)}
}

func (w *world) close() { w.progress.stop() }

func (w *world) API() fact.API                     { return w.cluster.API(w.ctx) }
func (w *world) ZarfState() fact.ZarfState         { return w.cluster.ZarfState(w.ctx) }
func (w *world) Find(refs []fact.Ref) []fact.Found { return w.cluster.Find(w.ctx, refs) }

func (w *world) DryRun(runs []fact.DryRun) []fact.Answer { return w.cluster.DryRun(w.ctx, runs) }

func (w *world) Render(job fact.RenderJob, lookup fact.Lookup) fact.Rendering {
	return w.renderer.Render(w.ctx, job, lookup)
}

func (w *world) Expect(releases int) { w.progress.total.Add(int64(releases)) }
func (w *world) Done()               { w.progress.done() }
