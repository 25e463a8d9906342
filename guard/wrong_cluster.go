package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// wrongCluster finds a cluster other than the pinned or the stamped one, and a Helm that is sent to another than Zarf.
func wrongCluster(f *forecast.Forecast) []verdict.Finding {
	if !f.UsesCluster() {
		return nil
	}
	const detail = "Its kube-system namespace has UID %s, not %s. The provider would act on this cluster, and state would lose track of the other."
	switchBack := Hint{Text: "switch to the right kube context, or set KUBECONFIG"}

	var findings []verdict.Finding
	if f.IsOtherCluster(f.Policy.ClusterUID) {
		findings = append(findings, verdict.Finding{
			Severity: Block,
			Summary:  "the current cluster is not the pinned one",
			Detail:   fmt.Sprintf(detail, f.Cluster.UID, f.Policy.ClusterUID),
			Hints:    []Hint{switchBack, {Text: "if the cluster was rebuilt, replace the cluster block with the one that this prints:", Shell: "tf guard pin"}},
			At:       f.Policy.ClusterAt,
		})
	}
	if f.IsOtherCluster(f.Stamp.ClusterUID) {
		finding := verdict.Finding{
			Severity: Block,
			Summary:  "the current cluster is not the one that the plan was made against",
			Detail:   fmt.Sprintf(detail, f.Cluster.UID, f.Stamp.ClusterUID),
			Hints:    []Hint{switchBack, {Text: "to act on this cluster, plan again"}},
		}
		if f.InFlight != nil {
			finding.Hints = append(finding.Hints, createdByHints(f)...)
		}
		findings = append(findings, finding)
	}
	if f.Cluster.HelmElsewhere != "" && f.Any(func(p *forecast.Package) bool { return usesHelm(f, p) }) {
		findings = append(findings, verdict.Finding{
			Severity: Block,
			Summary:  "Helm and Zarf may act on different clusters: " + f.Cluster.HelmElsewhere,
			Detail:   "Zarf would keep its record in the current cluster, while Helm installs or removes the workload in the other.",
			Hints:    []Hint{{Text: "choose the cluster with the kube context alone:", Shell: "unset HELM_KUBECONTEXT HELM_KUBEAPISERVER"}},
		})
	}
	return findings
}

// usesHelm reports whether p's change may install or remove a release in today's cluster.
func usesHelm(f *forecast.Forecast, p *forecast.Package) bool {
	return f.NeedsRecords(p) || f.IsJudged(p) && p.Removes()
}
