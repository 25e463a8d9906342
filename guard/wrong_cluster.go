package guard

import "fmt"

// wrongCluster finds a cluster other than the pinned or the stamped one. Its
// records then say nothing about the plan, and the other checks ignore them.
func wrongCluster(f *facts) []Finding {
	uid := f.Cluster.UID
	if uid == "" || !f.usesCluster() {
		return nil
	}
	const detail = "Its kube-system namespace has UID %s, not %s. The provider would act on this cluster, and state would lose track of the other."
	switchBack := Hint{Text: "switch to the right kube context, or set KUBECONFIG"}

	var findings []Finding
	if pinned := f.Policy.ClusterUID; pinned != "" && pinned != uid {
		findings = append(findings, Finding{
			Severity: Block,
			Summary:  "the current cluster is not the pinned one",
			Detail:   fmt.Sprintf(detail, uid, pinned),
			Hints:    []Hint{switchBack, {Text: "if the cluster was rebuilt, replace the cluster block with the one that this prints:", Shell: "tf guard pin"}},
			At:       f.Policy.ClusterAt,
		})
	}
	if planned := f.Stamp.ClusterUID; planned != "" && planned != uid {
		findings = append(findings, Finding{
			Severity: Block,
			Summary:  "the current cluster is not the one that the plan was made against",
			Detail:   fmt.Sprintf(detail, uid, planned),
			Hints:    []Hint{switchBack, {Text: "to act on this cluster, plan again"}},
		})
	}
	return findings
}
