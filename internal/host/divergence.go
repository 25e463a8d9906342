package host

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/zarf"
)

// The guards have the user's environment, and the UDS provider has the one that the
// engine's wrapper has made of it. Where the two choose different clusters or packages,
// a pass would mean nothing, so the provider is not configured.

// A divergence is a setting in which the provider's environment differs from the guards'.
type divergence struct {
	setting string
	chooses string // "cluster" or "package"
	remedy  string
}

// steering lists the variables, other than the kubeconfig's, that choose what is deployed or where.
var steering = []struct{ variable, fallback, chooses string }{
	{"HELM_KUBECONTEXT", "", "cluster"},
	{"HELM_KUBEAPISERVER", "", "cluster"},
	{"UDS_LOCAL_PATH_OVERRIDE", "", "package"},
	{"UDS_DEFAULT_ARCHITECTURE", runtime.GOARCH, "package"},
}

func (d *divergence) summary() string {
	return fmt.Sprintf("tf refused this run: the provider may use another %s than the one that tf verifies", d.chooses)
}

func (d *divergence) detail() string {
	return fmt.Sprintf("The engine is started through a script that changes %s. "+
		"The guards run outside that script, so they do not see the change.\n\n%s", d.setting, d.remedy)
}

// diverge returns the first divergence of two environments in dir, or nil if there is none.
func diverge(ctx context.Context, dir string, guards, provider engine.Env) *divergence {
	for _, s := range steering {
		if cmp.Or(guards.Get(s.variable), s.fallback) != cmp.Or(provider.Get(s.variable), s.fallback) {
			return &divergence{s.variable, s.chooses, "Give tf the same " + s.variable + " as the script gives the engine."}
		}
	}
	if kubeconfigIn(guards) == kubeconfigIn(provider) {
		return nil
	}
	// A script that only fetches credentials writes another file for the same cluster.
	if uid := clusterUID(ctx, dir, guards); uid != "" && uid == clusterUID(ctx, dir, provider) {
		return nil
	}
	return &divergence{"the kubeconfig", "cluster", "Run tf with KUBECONFIG set to " + kubeconfigIn(provider)}
}

// kubeconfigIn returns the list of files that an environment selects.
func kubeconfigIn(env engine.Env) string {
	return cmp.Or(env.Get("KUBECONFIG"), filepath.Join(env.Get("HOME"), ".kube", "config"))
}

// clusterUID identifies the cluster that an environment leads to. It is empty if that cannot be read.
func clusterUID(ctx context.Context, dir string, env engine.Env) string {
	client, err := zarf.Env{Dir: dir, Getenv: env.Get}.OpenCluster("")
	if err != nil {
		return ""
	}
	uid, _ := client.UID(ctx)
	return uid
}
