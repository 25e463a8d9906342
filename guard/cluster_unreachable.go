package guard

import (
	"cmp"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// clusterUnreachable finds a cluster that cannot be read, or only in part.
// That is a warning only where the apply may yet create the cluster.
func clusterUnreachable(f *facts) []Finding {
	switch {
	case !f.usesCluster() || f.Cluster.Reached && !f.Cluster.Restricted:
		return nil
	case f.Cluster.Reached:
		return []Finding{f.readInPart()}
	}

	finding := Finding{
		Severity: Block,
		Summary:  "the cluster cannot be read: " + cmp.Or(f.Cluster.Problem, "it was not contacted"),
		Detail:   "Without it there is no telling which cluster and which packages the provider would act on.",
		Hints:    []Hint{{Text: "check the kube context and its credentials; this must work:", Shell: "kubectl get secrets --namespace zarf"}},
	}
	managed := f.any(func(p *instance) bool { return f.verifies(p) && (p.removes() || !p.recordless()) })
	switch {
	case managed || f.Stamp.ClusterUID != "":
	case f.Policy.ClusterUID != "":
		finding.Hints = append(finding.Hints, f.createdByHints()...)
	case len(f.packages) == 0:
		finding.Severity, finding.Detail = Warn, "The plan changes no package, so no verdict rests on it."
	case !f.any(f.needsRecords):
		return nil // nothing in the plan needs a cluster
	case f.mayCreateCluster():
		finding.Severity, finding.Hints = Warn, f.createdByHints()
		finding.Detail = "The plan only creates packages, and may be creating the cluster too. " + f.leftUnchecked()
	default:
		finding.Hints = append(finding.Hints, f.createdByHints()...)
	}
	return []Finding{finding}
}

// readInPart is the finding for credentials that may not list the records, or may not get the cluster's UID.
// A plan job may hold such credentials. An apply may not, where its verdict rests on what was withheld.
func (f *facts) readInPart() Finding {
	changes := f.any(func(p *instance) bool { return f.current(p) && (p.fate == updated || p.removes()) })
	blindCreate := !f.Cluster.Listed && f.any(f.needsRecords)
	uncompared := f.Stamp.ClusterUID != "" && f.Cluster.UID == ""
	return Finding{
		Severity: blockIf(f.Policy.ClusterUID != "" || f.Applying && (changes || blindCreate || uncompared)),
		Summary:  "the cluster can be read only in part: " + cmp.Or(f.Cluster.Problem, "no reason was given"),
		Detail:   "Only the records that these credentials may get were checked. Without the UID the cluster cannot be told from another, and without the list a shared release can go unseen.",
		Hints:    []Hint{{Text: "allow get and list on Secrets in namespace zarf, and get on the namespace kube-system"}},
	}
}

// needsRecords reports whether p deploys to today's cluster, or might.
func (f *facts) needsRecords(p *instance) bool { return f.meets(p) && !p.recordless() }

// leftUnchecked says what becomes of a create that cannot be compared with the cluster yet.
func (f *facts) leftUnchecked() string {
	if f.CheckedAgain {
		return "Each package is checked when its turn comes."
	}
	return "Whether they are deployed already was not checked."
}

// mayCreateCluster reports whether there is no cluster yet, and the apply may make one in time.
func (f *facts) mayCreateCluster() bool {
	switch {
	case f.InFlight != nil:
		return false
	case f.Cluster.Outage == Unnamed:
		return true
	}
	return f.Cluster.Outage == Vacant && f.any(f.comesFirst)
}

// comesFirst reports whether the plan creates a package that needs no cluster, such as one that starts
// k3d, before those that need one. A source that is yet to be read may hold such a package.
func (f *facts) comesFirst(maker *instance) bool {
	if !maker.creates || !maker.recordless() && !f.undecided(maker) {
		return false
	}
	follows := func(p *instance) bool { return f.needsRecords(p) && f.order(p, maker) != unordered }
	tooEarly := func(p *instance) bool { return f.needsRecords(p) && p.source.Package != nil && !follows(p) }
	return f.any(follows) && !f.any(tooEarly)
}

// createdByHints shows how to name the resource that makes the cluster, if the plan creates any package.
func (f *facts) createdByHints() []Hint {
	if !f.any(func(p *instance) bool { return f.current(p) && p.creates }) {
		return nil
	}
	maker := f.likelyMaker()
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
func (f *facts) likelyMaker() string {
	maker := ""
	for _, rc := range f.Plan.ResourceChanges {
		if rc == nil || rc.Change == nil || rc.Mode != tfjson.ManagedResourceMode {
			continue
		}
		// In flight, the resource may have been created already.
		created := slices.Contains(rc.Change.Actions, tfjson.ActionCreate) || f.InFlight != nil
		needsCluster := f.any(func(p *instance) bool {
			return p.address == rc.Address && (f.needsRecords(p) || p.record != nil)
		})
		awaited := f.any(func(p *instance) bool { return f.needsRecords(p) && f.waits(p.address, rc.Address) == ordered })
		if created && awaited && !needsCluster && (maker == "" || f.waits(rc.Address, maker) == ordered) {
			maker = withoutKeys(rc.Address)
		}
	}
	return maker
}
