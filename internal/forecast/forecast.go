package forecast

import (
	"maps"
	"slices"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/compat"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A Request is what is asked, and under which conditions.
type Request struct {
	Changes change.Set
	// Stored are the packages in state before the refresh. They are needed only if [Request.NeedsStored].
	Stored []change.Package

	Applying     bool             // the changes are about to be made
	Refreshed    bool             // this run made the plan, and refreshed for it
	CheckedAgain bool             // each change will be checked again, in flight
	InFlight     *change.InFlight // this is that check, and only this change is judged

	ReadsReleases bool // the caller reads Helm's releases and the sources' files
	ReadsObjects  bool // it will call [Draft.FinishWithObjects]
	ShowsValues   bool // values will be shown, so it matters which of them go into a Secret

	// ForcesConflicts says by address whether the provider has force_helm_ssa_conflicts on.
	ForcesConflicts map[string]bool

	Policy    verdict.Policy
	Stamp     verdict.Stamp      // from an earlier check of this plan
	Versions  map[string]*string // exact provider versions by full address; nil is unknown
	Provider  compat.Row         // how the UDS provider, and the Zarf in it, behave
	Rules     []verdict.Rule     // those in force here; nil if the caller does not know them
	Unpatched bool               // rules change the configuration, and the plan was made without them
}

// NeedsStored reports whether the plan mentions no package, though the provider has refreshed.
// That is how a destroy looks on the wrong cluster: the refresh finds none of the
// packages and empties the state, and a destroy plan does not list that as drift.
func (r *Request) NeedsStored() bool {
	hasNoPackages := len(r.Changes.Packages) == 0 && len(r.Changes.Drifts) == 0
	aimsElsewhere := r.Changes.Partial && len(r.Changes.Others) > 0
	return r.Refreshed && hasNoPackages && !aimsElsewhere && slices.ContainsFunc(r.Changes.Providers, change.IsProvider)
}

// A Forecast is what a request will do to the cluster.
type Forecast struct {
	Request
	Packages []*Package
	Drifts   []*Package // what the refresh found, with Before and After on either side of the refresh

	Cluster fact.Cluster
	Records map[string]*fact.Record // by Secret; nil unless they come from the right cluster
	// NewCluster says that the plan creates the cluster, so today's says nothing about its creates.
	NewCluster bool
	Zarf       fact.ZarfState // it is read only to work out objects

	releases map[fact.Release]readRelease
}

// Any reports whether something holds for any package.
func (f *Forecast) Any(holds func(*Package) bool) bool { return slices.ContainsFunc(f.Packages, holds) }

// IsJudged reports whether this check is about p. It is about every package, unless one change is in flight.
func (f *Forecast) IsJudged(p *Package) bool {
	return f.InFlight == nil || p.Address == f.InFlight.Address && p.Deposed == f.InFlight.Deposed
}

// MustVerify reports whether this run must be sure of a managed package's identity.
func (f *Forecast) MustVerify(p *Package) bool {
	return f.IsJudged(p) && p.Managed() && (f.Refreshed && f.IsInScope(p) || p.Touches())
}

// IsInScope reports whether the engine looks at p in this run. It does not at one that -target or -exclude leaves out.
func (f *Forecast) IsInScope(p *Package) bool { return !p.LeftOut || p.Drifted }

// DeploysToExistingCluster reports whether p is deployed to the cluster that is there today.
func (f *Forecast) DeploysToExistingCluster(p *Package) bool {
	return f.IsJudged(p) && (p.Fate == change.Updated || p.Creates && !f.NewCluster)
}

// NeedsRecords reports whether p's deployment may meet the records that are in the cluster today.
func (f *Forecast) NeedsRecords(p *Package) bool {
	return f.DeploysToExistingCluster(p) && !p.NeedsNoCluster()
}

// UsesCluster reports whether today's cluster bears on the plan at all.
func (f *Forecast) UsesCluster() bool {
	if f.InFlight != nil {
		return f.Any(func(p *Package) bool { return f.MustVerify(p) && p.Removes() || f.NeedsRecords(p) })
	}
	if f.Any(func(p *Package) bool { return f.MustVerify(p) || f.DeploysToExistingCluster(p) }) {
		return true
	}
	return !f.NewCluster && (f.Refreshed && len(f.Drifts) > 0 || f.NeedsStored() && f.Policy.ClusterUID != "")
}

// IsOtherCluster reports whether the cluster is known not to have the given UID. An empty UID fits any cluster.
func (f *Forecast) IsOtherCluster(uid string) bool {
	return uid != "" && f.Cluster.UID != "" && f.Cluster.UID != uid
}

// Survivors returns the sound records, other than p's, that are still there after the apply.
func (f *Forecast) Survivors(p *Package) []*fact.Record {
	gone := map[*fact.Record]bool{p.Record: true}
	for _, other := range f.Packages {
		if other.Removes() && !other.Creates {
			gone[other.Record] = true
		}
	}
	var records []*fact.Record
	for _, secret := range slices.Sorted(maps.Keys(f.Records)) {
		if r := f.Records[secret]; !gone[r] && r.Flaw() == "" {
			records = append(records, r)
		}
	}
	return records
}

// Verified counts the packages of which all that this run needs was read and compared.
func (f *Forecast) Verified() int {
	n := 0
	for _, p := range f.Packages {
		if f.Records != nil && f.wasCompared(p) {
			n++
		}
	}
	return n
}

func (f *Forecast) wasCompared(p *Package) bool {
	id, known := p.Target()
	switch {
	case p.Deploys() && !known:
		return false
	case f.MustVerify(p):
		return p.Record != nil
	}
	// Without the list, a record that was not found may have been withheld.
	return f.NeedsRecords(p) && (!f.Cluster.Restricted || f.Cluster.Listed || f.Records[id.Secret()] != nil)
}
