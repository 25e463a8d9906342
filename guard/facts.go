package guard

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// facts is an Input in the form that the checks use: each package joined with its source and its record.
type facts struct {
	Input
	packages []*instance
	drifts   []*instance        // what the refresh found, with before and after on either side of it
	records  map[string]*Record // by Secret; nil unless they come from the right cluster

	// newCluster is whether the plan creates the cluster, so that today's says nothing about creates.
	newCluster bool

	upstreams map[string]*upstream // by block, as far as they have been asked for
}

func gather(in Input) *facts {
	if in.Plan == nil {
		in.Plan = &tfjson.Plan{}
	}
	f := &facts{Input: in, packages: readPlan(in.Plan), drifts: readChanges(in.Plan.ResourceDrift), upstreams: map[string]*upstream{}}
	if f.silent() {
		f.drifts = readState(in.State, deleted)
	}
	f.newCluster = slices.ContainsFunc(in.Plan.ResourceChanges, func(rc *tfjson.ResourceChange) bool {
		return rc != nil && rc.Change != nil && covers(in.Policy.CreatedBy, rc.Address) && slices.Contains(rc.Change.Actions, tfjson.ActionCreate)
	})
	if in.Cluster.Reached && !f.elsewhere() {
		f.records = map[string]*Record{}
		for i, record := range in.Cluster.Records {
			f.records[record.Secret] = &in.Cluster.Records[i]
		}
	}
	drifted := map[string]bool{}
	for _, d := range f.drifts {
		drifted[d.address] = true
	}
	for _, p := range f.packages {
		p.drifted = drifted[p.address]
		f.join(p)
		f.foresee(p)
	}
	f.settle()
	return f
}

func (f *facts) join(p *instance) {
	if p.managed() {
		p.record = f.records[p.id().Secret()]
	}
	if p.deploys() {
		p.source = f.Sources[p.address]
	}
	if f.revisits(p) {
		p.deployed = f.Deployed[p.address]
	}
	if p.source.Package != nil {
		p.components = selected(p.source.Package, p.asked())
	}
	if id, ok := p.target(); ok {
		p.claims = claimsOf(p.components, id)
	}
}

func (f *facts) any(holds func(*instance) bool) bool { return slices.ContainsFunc(f.packages, holds) }

// verifies reports whether this run must be sure of a managed package's identity.
func (f *facts) verifies(p *instance) bool {
	return f.current(p) && p.managed() && (f.Refreshed || p.touches())
}

// meets reports whether what p deploys will meet the records that are in the cluster today.
func (f *facts) meets(p *instance) bool {
	return f.current(p) && (p.fate == updated || p.creates && !f.newCluster)
}

// usesCluster reports whether today's cluster bears on the plan at all.
func (f *facts) usesCluster() bool {
	if f.InFlight != nil {
		return f.any(func(p *instance) bool { return f.verifies(p) && p.removes() || f.needsRecords(p) })
	}
	if f.any(func(p *instance) bool { return f.verifies(p) || f.meets(p) }) {
		return true
	}
	return !f.newCluster && (f.Refreshed && len(f.drifts) > 0 || f.silent() && f.Policy.ClusterUID != "")
}

// silent reports whether the plan mentions no package, though the provider has refreshed.
// That is how a destroy looks on the wrong cluster: the refresh finds none of the
// packages and empties the state, and a destroy plan does not list that as drift.
func (f *facts) silent() bool {
	return f.Refreshed && len(f.packages) == 0 && len(f.drifts) == 0 && f.configures(IsProvider)
}

// configures reports whether the configuration uses a provider whose address is wanted.
func (f *facts) configures(wanted func(address string) bool) bool {
	if f.Plan.Config != nil {
		for _, provider := range f.Plan.Config.ProviderConfigs {
			if provider != nil && wanted(provider.FullName) {
				return true
			}
		}
	}
	return false
}

// verified counts the packages of which all that this run needs was read and compared.
func (f *facts) verified() int {
	n := 0
	for _, p := range f.packages {
		if f.records != nil && f.compared(p) {
			n++
		}
	}
	return n
}

func (f *facts) compared(p *instance) bool {
	id, known := p.target()
	switch {
	case p.deploys() && !known:
		return false
	case f.verifies(p):
		return p.record != nil
	}
	// Without the list, a record that was not found may have been withheld.
	return f.meets(p) && !p.recordless() && (!f.Cluster.Restricted || f.Cluster.Listed || f.records[id.Secret()] != nil)
}
