package guard

import "fmt"

// wrongCluster finds a cluster other than the pinned or the stamped one, and a Helm that is sent to another than Zarf.
func wrongCluster(f *facts) []Finding {
	if !f.usesCluster() {
		return nil
	}
	const detail = "Its kube-system namespace has UID %s, not %s. The provider would act on this cluster, and state would lose track of the other."
	switchBack := Hint{Text: "switch to the right kube context, or set KUBECONFIG"}

	var findings []Finding
	if f.isNot(f.Policy.ClusterUID) {
		findings = append(findings, Finding{
			Severity: Block,
			Summary:  "the current cluster is not the pinned one",
			Detail:   fmt.Sprintf(detail, f.Cluster.UID, f.Policy.ClusterUID),
			Hints:    []Hint{switchBack, {Text: "if the cluster was rebuilt, replace the cluster block with the one that this prints:", Shell: "tf guard pin"}},
			At:       f.Policy.ClusterAt,
		})
	}
	if f.isNot(f.Stamp.ClusterUID) {
		finding := Finding{
			Severity: Block,
			Summary:  "the current cluster is not the one that the plan was made against",
			Detail:   fmt.Sprintf(detail, f.Cluster.UID, f.Stamp.ClusterUID),
			Hints:    []Hint{switchBack, {Text: "to act on this cluster, plan again"}},
		}
		if f.InFlight != nil {
			finding.Hints = append(finding.Hints, f.createdByHints()...)
		}
		findings = append(findings, finding)
	}
	if f.Cluster.HelmElsewhere != "" && f.any(f.usesHelm) {
		findings = append(findings, Finding{
			Severity: Block,
			Summary:  "Helm and Zarf may act on different clusters: " + f.Cluster.HelmElsewhere,
			Detail:   "Zarf would keep its record in the current cluster, while Helm installs or removes the workload in the other.",
			Hints:    []Hint{{Text: "choose the cluster with the kube context alone:", Shell: "unset HELM_KUBECONTEXT HELM_KUBEAPISERVER"}},
		})
	}
	return findings
}

// isNot reports whether the cluster is known to be another than the one with the given UID, if there is one.
func (f *facts) isNot(uid string) bool {
	return uid != "" && f.Cluster.UID != "" && f.Cluster.UID != uid
}

// elsewhere reports whether the cluster is the wrong one. Its records then say nothing about the plan.
func (f *facts) elsewhere() bool {
	return f.usesCluster() && (f.isNot(f.Policy.ClusterUID) || f.isNot(f.Stamp.ClusterUID))
}

// usesHelm reports whether p's change may install or remove a release in today's cluster.
func (f *facts) usesHelm(p *instance) bool { return f.needsRecords(p) || f.current(p) && p.removes() }
