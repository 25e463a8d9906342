package host

import (
	"runtime"
	"testing"

	"github.com/tapguard/tapguard/internal/engine"
)

// No kubeconfig exists here, so two that differ cannot be shown to reach one cluster.
func TestWhatAWrapperMayChange(t *testing.T) {
	dir := t.TempDir()
	users := engine.Env{"HOME=" + dir}
	for setting, want := range map[string]string{
		"AWS_SESSION_TOKEN=fetched":                  "",
		"KUBECONFIG=" + dir + "/.kube/config":        "",
		"UDS_DEFAULT_ARCHITECTURE=" + runtime.GOARCH: "",
		"KUBECONFIG=other.yaml":                      "the kubeconfig",
		"HOME=" + dir + "/other":                     "the kubeconfig",
		"HELM_KUBECONTEXT=other":                     "HELM_KUBECONTEXT",
		"HELM_KUBEAPISERVER=https://127.0.0.1:1":     "HELM_KUBEAPISERVER",
		"UDS_LOCAL_PATH_OVERRIDE=packages":           "UDS_LOCAL_PATH_OVERRIDE",
		"UDS_DEFAULT_ARCHITECTURE=other":             "UDS_DEFAULT_ARCHITECTURE",
	} {
		got := ""
		if d := diverge(t.Context(), dir, users, users.With(setting)); d != nil {
			got = d.setting
		}
		if got != want {
			t.Errorf("%s: refused for %q, want %q", setting, got, want)
		}
	}
}
