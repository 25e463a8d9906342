package guard

import "cmp"

// clusterUnreachable finds a cluster that cannot be read, or only in part.
func clusterUnreachable(f *facts) []Finding {
	if !f.usesCluster() || f.Cluster.Reached && !f.Cluster.Restricted {
		return nil
	}
	problem := cmp.Or(f.Cluster.Problem, "it was not contacted")
	pinned := f.Policy.ClusterUID != ""
	stamped := f.Stamp.ClusterUID != ""

	if f.Cluster.Reached {
		changes := f.any(func(p *instance) bool { return p.fate == updated || p.removes() })
		return []Finding{{
			Severity: blockIf(pinned || f.Applying && (changes || stamped && f.Cluster.UID == "")),
			Summary:  "the cluster can be read only in part: " + problem,
			Detail:   "Only the records that these credentials may get were checked. Without the UID the cluster cannot be told from another, and without the list a shared release can go unseen.",
			Hints:    []Hint{{Text: "allow get and list on Secrets in namespace zarf, and get on the namespace kube-system"}},
		}}
	}

	const summary = "the cluster cannot be read: "
	access := Hint{Text: "check the kube context and its credentials; this must work:", Shell: "kubectl get secrets --namespace zarf"}
	switch {
	case pinned || stamped || f.any(func(p *instance) bool { return f.verifies(p) && (p.removes() || !p.recordless()) }):
		return []Finding{{
			Severity: Block,
			Summary:  summary + problem,
			Detail:   "Without it there is no telling which cluster and which packages the provider would act on.",
			Hints:    []Hint{access},
		}}
	case len(f.packages) > 0 && !f.any(func(p *instance) bool { return f.meets(p) && !p.recordless() }):
		return nil // nothing in the plan needs a cluster
	}
	return []Finding{{
		Severity: Warn,
		Summary:  summary + problem,
		Detail:   "The plan only creates packages, and may be creating the cluster too. Whether they are deployed already was not checked.",
		Hints:    []Hint{{Text: "if this configuration creates the cluster, name that resource as created_by in the guard's cluster block"}},
	}}
}
