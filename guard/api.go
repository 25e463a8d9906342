package guard

import (
	"cmp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// Needs says what to read for the plan. It ignores in.Cluster. In flight it asks for that
// change's source alone, and no longer for the cluster once in.Sources shows that none is needed.
func Needs(in Input) Reads {
	reads := in.draft().Needs()
	reads.State = reads.State && in.State == nil
	return reads
}

// NeedsFurther says what else to read, given all that in holds. One answer can
// lead to another, so ask until it names nothing. A caller that leaves
// Input.Releases and each Source.Files nil gets no finding that rests on them.
func NeedsFurther(in Input) FurtherReads {
	draft := in.draft()
	if releases := draft.WantedReleases(); len(releases) > 0 {
		return FurtherReads{Releases: releases} // which files matter depends on which releases exist
	}
	return FurtherReads{Components: draft.WantedComponents()}
}

// Check runs every check and returns all that they find. The same input always gives the same result.
func Check(in Input) Result {
	if in.Plan == nil {
		return Result{Findings: []Finding{{
			Check:    "plan-unreadable",
			Severity: Block,
			Summary:  "there is no plan to check",
			Hints:    []Hint{{Text: "give the guards what the engine's show -json prints for the plan"}},
		}}}
	}
	return resultOf(Judge(in.draft().Finish()))
}

// ParseID reads "name" or "namespace:name", as the provider does.
func ParseID(s string) (ID, bool) { return fact.ParseID(s) }

// Digests returns the rules as a [Stamp] lists them. It is nil only if rules is.
func Digests(rules []Rule) []string { return verdict.Digests(rules) }

// IsProvider reports whether a provider address may be the UDS provider's or a fork's, as is "acme/uds-fork".
func IsProvider(address string) bool { return change.IsProvider(address) }

// IsPackage reports whether a managed resource is a Zarf package, by its type, its provider and the names of its attributes.
func IsPackage(resourceType, provider string, attributes []string) bool {
	return change.IsPackage(resourceType, provider, attributes)
}

// ChangesPackage reports whether an entry of a plan's changes is about a package.
func ChangesPackage(rc *tfjson.ResourceChange) bool { return change.IsPackageChange(rc) }

// ID returns the identity that the record claims.
func (r *Record) ID() ID { return r.fact().ID() }

// Flaw says why the record cannot be trusted. It is empty if the record is readable and all of its names agree.
func (r *Record) Flaw() string { return r.fact().Flaw() }

// Releases returns the Helm releases that removing the package would uninstall.
func (r *Record) Releases() []Release { return r.fact().Releases() }

// Optional returns the names of the optional components that are deployed.
func (r *Record) Optional() []string { return r.fact().Optional() }

// draft returns a forecast that has been given every fact in the input.
func (in Input) draft() *forecast.Draft {
	plan := cmp.Or(in.Plan, &tfjson.Plan{})
	changes := change.FromPlan(change.NewGraph(plan, nil))
	changes.ImportCommand = plan.Config == nil
	draft := forecast.Begin(forecast.Request{
		Changes:       changes,
		Stored:        change.FromState(in.State),
		Applying:      in.Applying,
		Refreshed:     in.Refreshed,
		CheckedAgain:  in.CheckedAgain,
		InFlight:      in.InFlight,
		ReadsReleases: in.Releases != nil,
		Policy:        in.Policy.verdict(),
		Stamp:         in.Stamp,
		Versions:      in.Versions,
		Rules:         in.Rules,
		Unpatched:     in.Unpatched,
	})
	draft.AddSources(in.Sources)
	draft.AddCluster(in.Cluster.fact(), in.Deployed)
	releases := map[Release]fact.LiveRelease{}
	for release, l := range in.Releases {
		releases[release] = fact.LiveRelease{
			Revision: l.Revision, Status: l.Status, Values: l.Values, Manifest: l.Manifest, Problem: l.Problem, Forbidden: l.Forbidden,
		}
	}
	draft.AddReleases(releases)
	return draft
}

func (p Policy) verdict() verdict.Policy {
	policy := verdict.Policy{ClusterUID: p.ClusterUID, CreatedBy: p.CreatedBy, ClusterAt: p.ClusterAt, Providers: p.Providers, Enforce: p.Enforce}
	for _, w := range p.Waivers {
		policy.Waivers = append(policy.Waivers, verdict.Waiver{Check: w.Check, Address: w.Address, Reason: w.Reason, At: w.At})
	}
	return policy
}

func (c Cluster) fact() fact.Cluster {
	cluster := fact.Cluster{
		UID: c.UID, Reached: c.Reached, Restricted: c.Restricted, Problem: c.Problem, Listed: c.Listed, Outage: c.Outage, HelmElsewhere: c.HelmElsewhere,
	}
	for _, r := range c.Records {
		cluster.Records = append(cluster.Records, *r.fact())
	}
	return cluster
}

func (r *Record) fact() *fact.Record {
	record := &fact.Record{Secret: r.Secret, Unreadable: r.Unreadable, Name: r.Name, NamespaceOverride: r.NamespaceOverride, Data: r.Data}
	if r.Connected {
		record.Connectivity = "connected"
	}
	for _, c := range r.DeployedComponents {
		record.DeployedComponents = append(record.DeployedComponents, fact.DeployedComponent{Name: c.Name, InstalledCharts: c.InstalledCharts})
	}
	for _, unfinished := range r.Unfinished {
		i := slices.IndexFunc(record.DeployedComponents, func(c fact.DeployedComponent) bool { return c.Name == unfinished.Name })
		if i < 0 {
			i = len(record.DeployedComponents)
			record.DeployedComponents = append(record.DeployedComponents, fact.DeployedComponent{Name: unfinished.Name})
		}
		record.DeployedComponents[i].Status = unfinished.Status
	}
	return record
}

func resultOf(v verdict.Verdict) Result {
	result := Result{Verified: v.Verified, Stamp: v.Stamp, Notes: v.Notes}
	for _, f := range v.Findings {
		finding := Finding{
			Check: f.Check, Severity: f.Severity, Summary: f.Summary, Detail: f.Detail, Effects: f.Effects, Hints: f.Hints,
			Address: f.Address, Deposed: f.Deposed, Deployed: f.Deployed, Source: f.Source, Namespace: f.Namespace, At: f.At,
		}
		if w := f.Waiver; w != nil {
			finding.Waiver = &Waiver{Check: w.Check, Address: w.Address, Reason: w.Reason, At: w.At}
		}
		result.Findings = append(result.Findings, finding)
	}
	for _, p := range v.Previews {
		shown := Preview{Address: p.Address, Deposed: p.Deposed, Action: p.Action, Package: p.Package, From: p.From, To: p.To, Incomplete: p.Incomplete}
		for _, r := range p.Releases {
			shown.Releases = append(shown.Releases, ReleaseChange{Release: r.Release, Action: r.Action, Component: r.Component, Values: r.Values, Problem: r.Problem})
		}
		result.Previews = append(result.Previews, shown)
	}
	return result
}
