package rollout

import (
	"testing"

	"github.com/tapguard/tapguard/internal/fact"
)

func TestACommandPreparesOnlyWhatItNames(t *testing.T) {
	for command, want := range map[string]bool{
		"kubectl delete statefulset db-write -n loki":                  true,
		"kubectl delete sts/db-write":                                  true,
		"for s in db-read db-write; do kubectl delete sts $s; done":    true,
		"kubectl delete sts -l app.kubernetes.io/instance=loki":        true,
		"helm rollback loki":                                           true,
		"./migrate.sh db-write":                                        true,
		"kubectl delete statefulset db-write-old":                      false,
		"kubectl delete job other -n loki":                             false,
		"kubectl delete job other --namespace=loki":                    false,
		"kubectl rollout restart deploy/loki":                          false,
		"set -e\nkubectl get statefulset db-write -o jsonpath={.spec}": false,
	} {
		s := &Step{Release: fact.Release{Namespace: "loki", Name: "loki"}, Earlier: []*Step{{Command: &Command{Label: "it", Text: command}}}}
		if got := s.PreparedBy("db-write") != ""; got != want {
			t.Errorf("%q: got %t", command, got)
		}
	}
}

func TestACommandSavesOnlyWhatItCouldKeep(t *testing.T) {
	for command, want := range map[string]bool{
		"kubectl annotate pvc files helm.sh/resource-policy=keep":            true,
		"kubectl annotate pvc -l instance=shop helm.sh/resource-policy=keep": true,
		"./back-up.sh files": true,
		"kubectl label pvc files old=true && kubectl patch pvc files --patch-file keep": true,
		"kubectl annotate pvc other helm.sh/resource-policy=keep":                       false,
		"kubectl delete statefulset shop --cascade=orphan":                              false,
		"kubectl annotate pvc files meta.helm.sh/release-namespace=shop || true":        false,
		"for c in files; do\n kubectl label pvc $c \\\n  managed-by=Helm\ndone":         false,
	} {
		s := &Step{Release: fact.Release{Namespace: "shop", Name: "shop"}, Earlier: []*Step{{Command: &Command{Label: "it", Text: command}}}}
		if got := s.SavedBy("files") != ""; got != want {
			t.Errorf("%q: got %t", command, got)
		}
	}
}
