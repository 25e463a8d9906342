package check

import (
	"context"
	"errors"
	"maps"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A reader makes the reads that guard asks for, both before an apply and in flight.
// A read that fails is no error here: it becomes a fact that guard judges.
type reader struct {
	env     zarf.Env
	sources zarf.SourceReader
}

// survey reads what can be asked of the cluster before the sources are known. The client is nil if there is none to be had.
func (r *reader) survey(ctx context.Context, kubeContext string) (*zarf.Client, guard.Cluster) {
	client, err := r.env.OpenCluster(kubeContext)
	if errors.Is(err, zarf.ErrNoServer) {
		return nil, guard.Cluster{Problem: err.Error(), Outage: guard.Unnamed}
	}
	if err != nil {
		return nil, guard.Cluster{Problem: err.Error()}
	}
	cluster := client.Read(ctx)
	if cluster.Reached {
		cluster.HelmElsewhere = client.HelmElsewhere(ctx, cluster.UID)
	}
	return client, cluster
}

// complete adds to a surveyed cluster what depends on the sources.
func (r *reader) complete(ctx context.Context, client *zarf.Client, in *guard.Input, needs guard.Reads) {
	// The records of new packages are asked for only where there is no list, or each create would cost a request.
	var planned []string
	for _, d := range needs.Deployments {
		if pkg := in.Sources[d.Address].Package; pkg != nil && !in.Cluster.Listed {
			planned = append(planned, guard.ID{Namespace: d.Namespace, Name: pkg.Metadata.Name}.Secret())
		}
	}
	if len(needs.Secrets) == 0 {
		client.Fetch(ctx, &in.Cluster, planned, nil)
	} else {
		// Credentials for the managed packages alone cannot cover one that is being added.
		client.Fetch(ctx, &in.Cluster, needs.Secrets, planned)
	}
}

// workload reads the Helm releases and the sources' components that the plan turns out to need. client may be nil.
func (r *reader) workload(ctx context.Context, client *zarf.Client, in *guard.Input) {
	in.Releases = map[guard.Release]guard.LiveRelease{}
	for ctx.Err() == nil {
		further := guard.NeedsFurther(*in)
		if len(further.Releases) == 0 {
			r.sources.AddComponents(ctx, further.Components)
			return
		}
		// Releases are asked for only of a cluster that was reached.
		maps.Copy(in.Releases, client.Releases(ctx, further.Releases))
	}
}

// sourceOf turns what a read gave into guard's terms. doubt is a clause to add if the read failed.
func sourceOf(outcome zarf.Outcome, doubt string) guard.Source {
	if outcome.Err != nil {
		return guard.Source{Problem: outcome.Err.Error() + doubt, Absent: zarf.IsAbsent(outcome.Err)}
	}
	return guard.Source{Package: outcome.Package, Definition: outcome.Definition, Files: outcome.Files}
}
