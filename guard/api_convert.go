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

// draft returns a forecast that has been given every fact in the input.
func (in Input) draft(files sharedFiles) *forecast.Draft {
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
	draft.AddSources(files.sources(in.Sources))
	draft.AddCluster(in.Cluster.fact(), files.sources(in.Deployed))
	releases := map[Release]fact.LiveRelease{}
	for release, l := range in.Releases {
		releases[release] = fact.LiveRelease{
			Revision: l.Revision, Status: l.Status, Values: l.Values, Manifest: l.Manifest, Problem: l.Problem, Forbidden: l.Forbidden,
		}
	}
	draft.AddReleases(releases)
	return draft
}

// sharedFiles converts sources. Two that share their Files still do so afterwards.
type sharedFiles map[*Files]*fact.Files

func (files sharedFiles) source(s Source) fact.Source {
	if f := s.Files; f != nil && files[f] == nil {
		files[f] = &fact.Files{ByName: f.ByName, Components: f.Components, Signed: f.Signed, Problem: f.Problem}
	}
	return fact.Source{
		Package: s.Package, Definition: s.Definition, Files: files[s.Files],
		Problem: s.Problem, Absent: s.Absent, Pending: s.Pending, Deferred: s.Deferred, Awaits: s.Awaits,
	}
}

func (files sharedFiles) sources(given map[string]Source) map[string]fact.Source {
	converted := map[string]fact.Source{}
	for address, s := range given {
		converted[address] = files.source(s)
	}
	return converted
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
