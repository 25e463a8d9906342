package guard

import (
	"cmp"
	"fmt"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// clusterUnreachable finds a cluster that cannot be read, or only in part.
// That is a warning only where the apply may yet create the cluster.
func clusterUnreachable(f *forecast.Forecast) []verdict.Finding {
	switch {
	case !f.UsesCluster() || f.Cluster.Reached && !f.Cluster.Restricted:
		return nil
	case f.Cluster.Reached:
		return []verdict.Finding{readInPart(f)}
	}

	finding := verdict.Finding{
		Severity: Block,
		Summary:  "the cluster cannot be read: " + cmp.Or(f.Cluster.Problem, "it was not contacted"),
		Detail:   "Without it there is no telling which cluster and which packages the provider would act on.",
		Hints:    []Hint{{Text: "check the kube context and its credentials; this must work:", Shell: "kubectl get secrets --namespace zarf"}},
	}
	managed := f.Any(func(p *forecast.Package) bool { return f.MustVerify(p) && (p.Removes() || !p.NeedsNoCluster()) })
	switch {
	case managed || f.Stamp.ClusterUID != "":
	case f.Policy.ClusterUID != "":
		finding.Hints = append(finding.Hints, createdByHints(f)...)
	case len(f.Packages) == 0:
		finding.Severity, finding.Detail = Warn, "The plan changes no package, so no verdict rests on it."
	case !f.Any(f.NeedsRecords):
		return nil // nothing in the plan needs a cluster
	case mayCreateCluster(f):
		finding.Severity, finding.Hints = Warn, createdByHints(f)
		finding.Detail = "The plan only creates packages, and may be creating the cluster too. " + leftUnchecked(f)
	default:
		finding.Hints = append(finding.Hints, createdByHints(f)...)
	}
	return []verdict.Finding{finding}
}

// readInPart is the finding for credentials that may not list the records, or may not get the cluster's UID.
// A plan job may hold such credentials. An apply may not, where its verdict rests on what was withheld.
func readInPart(f *forecast.Forecast) verdict.Finding {
	altersRunning := f.Any(func(p *forecast.Package) bool { return f.IsJudged(p) && (p.Fate == change.Updated || p.Removes()) })
	blindCreate := !f.Cluster.Listed && f.Any(f.NeedsRecords)
	uncompared := f.Stamp.ClusterUID != "" && f.Cluster.UID == ""
	return verdict.Finding{
		Severity: blockIf(f.Policy.ClusterUID != "" || f.Applying && (altersRunning || blindCreate || uncompared)),
		Summary:  "the cluster can be read only in part: " + cmp.Or(f.Cluster.Problem, "no reason was given"),
		Detail:   "Only the records that these credentials may get were checked. Without the UID the cluster cannot be told from another, and without the list a shared release can go unseen.",
		Hints:    []Hint{{Text: "allow get and list on Secrets in namespace zarf, and get on the namespace kube-system"}},
	}
}

// leftUnchecked says what becomes of a create that cannot be compared with the cluster yet.
func leftUnchecked(f *forecast.Forecast) string {
	if f.CheckedAgain {
		return "Each package is checked when its turn comes."
	}
	return "Whether they are deployed already was not checked."
}

// mayCreateCluster reports whether there is no cluster yet, and the apply may make one in time.
func mayCreateCluster(f *forecast.Forecast) bool {
	switch {
	case f.InFlight != nil:
		return false
	case f.Cluster.Outage == Unnamed:
		return true
	}
	return f.Cluster.Outage == Vacant && f.Any(func(p *forecast.Package) bool { return comesFirst(f, p) })
}

// comesFirst reports whether the plan creates a package that needs no cluster, such as one that starts
// k3d, before those that need one. A source that is yet to be read may hold such a package.
func comesFirst(f *forecast.Forecast, maker *forecast.Package) bool {
	if !maker.Creates || !maker.NeedsNoCluster() && !f.SourceKnownLater(maker) {
		return false
	}
	follows := func(p *forecast.Package) bool {
		return f.NeedsRecords(p) && f.Changes.Order.Waits(p.Address, maker.Address) != change.DoesNotWait
	}
	tooEarly := func(p *forecast.Package) bool { return f.NeedsRecords(p) && p.Source.Package != nil && !follows(p) }
	return f.Any(follows) && !f.Any(tooEarly)
}

// createdByHints shows how to name the resource that makes the cluster, if the plan creates any package.
func createdByHints(f *forecast.Forecast) []Hint {
	if !f.Any(func(p *forecast.Package) bool { return f.IsJudged(p) && p.Creates }) {
		return nil
	}
	maker := likelyMaker(f)
	if maker == "" {
		return []Hint{{Text: "if this configuration creates the cluster, name that resource as created_by in the guard's cluster block"}}
	}
	argument := "created_by = " + hclString(maker)
	if f.Policy.ClusterAt.File != "" {
		return []Hint{{Text: fmt.Sprintf("if %s creates the cluster, say so in the guard's cluster block:", maker), HCL: argument}}
	}
	return []Hint{{
		Text: fmt.Sprintf("if %s creates the cluster, say so in tap.hcl:", maker),
		HCL:  "guard {\n  cluster {\n    " + argument + "\n  }\n}",
	}}
}

// likelyMaker returns a resource that a new package waits for and that could make a cluster, or "".
// Of several it takes the last in order, as a network comes before the cluster on it.
func likelyMaker(f *forecast.Forecast) string {
	maker := ""
	waits := func(address, other string) bool { return f.Changes.Order.Waits(address, other) == change.Waits }
	for _, r := range f.Changes.Resources() {
		// In flight, the resource may have been created already.
		created := r.Creates || f.InFlight != nil
		needsCluster := f.Any(func(p *forecast.Package) bool {
			return p.Address == r.Address && (f.NeedsRecords(p) || p.Record != nil)
		})
		awaited := f.Any(func(p *forecast.Package) bool { return f.NeedsRecords(p) && waits(p.Address, r.Address) })
		if created && awaited && !needsCluster && (maker == "" || waits(r.Address, maker)) {
			maker = change.Block(r.Address)
		}
	}
	return maker
}
