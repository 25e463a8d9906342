package zarfparity

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zarf-dev/zarf/src/pkg/pki"
	"github.com/zarf-dev/zarf/src/pkg/state"
	"github.com/zarf-dev/zarf/src/pkg/template"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/kube"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A stateServer holds one state, as Zarf saves it.
type stateServer state.State

func (s stateServer) Do(context.Context, zarf.Request) (zarf.Response, error) {
	data, err := json.Marshal(state.State(s))
	secret := fmt.Appendf(nil, `{"metadata":{"name":%q},"data":{%q:%q}}`, state.ZarfStateSecretName, state.ZarfStateDataKey, base64.StdEncoding.EncodeToString(data))
	return zarf.Response{Status: http.StatusOK, Body: secret}, err
}

// allMarkers returns the markers of every component, by their bare names.
func allMarkers(s fact.ZarfState) map[string]fact.Marker {
	all := map[string]fact.Marker{}
	for _, markers := range append(slices.Collect(maps.Values(s.ComponentMarkers)), s.Markers) {
		for text, marker := range markers {
			all[strings.TrimSuffix(strings.TrimPrefix(text, "###ZARF_"), "###")] = marker
		}
	}
	return all
}

func TestStateIsReadAsZarfWritesIt(t *testing.T) {
	initialised, err := state.Default()
	if err != nil {
		t.Fatal(err)
	}
	proxied := *initialised
	proxied.StorageClass, proxied.IPFamily, proxied.AgentMutationPolicy = "fast", state.IPFamilyIPv6, state.MutationPolicyLabeled
	proxied.Distro = "k3s"
	proxied.AgentTLS = pki.GeneratedPKI{CA: []byte("ca"), Cert: []byte("cert"), Key: []byte("key")}
	proxied.InjectorInfo = state.InjectorInfo{Image: "pause", PayLoadConfigMapAmount: 3, PayLoadShaSum: "abc", Port: 5001}
	proxied.RegistryInfo.RegistryMode, proxied.RegistryInfo.MTLSStrategy = state.RegistryModeProxy, state.MTLSStrategyZarfManaged
	old := state.State{RegistryInfo: state.RegistryInfo{NodePort: 31999}} // as an older Zarf wrote it

	for _, s := range []state.State{{}, *initialised, proxied, old} {
		got := kube.New(stateServer(s)).ZarfState(t.Context())
		if got.Agent != s.AgentIsConfigured() || got.AgentOnly != (s.AgentMutationPolicy == state.MutationPolicyLabeled) || got.Registry != s.RegistryInfo.Address {
			t.Errorf("got %+v for %+v", got, s)
		}

		s.RegistryInfo.ReconcilePort()
		registry, git, injector, encode := s.RegistryInfo, s.GitServer, s.InjectorInfo, base64.StdEncoding.EncodeToString
		want := map[string]string{
			"STORAGE_CLASS": s.StorageClass, "IPV6_ONLY": fmt.Sprint(s.IPFamily == state.IPFamilyIPv6),
			"REGISTRY": registry.Address, "REGISTRY_PORT": fmt.Sprint(registry.Port), "NODEPORT": fmt.Sprint(registry.Port),
			"REGISTRY_MTLS_ENABLED": fmt.Sprint(registry.ShouldUseMTLS()), "REGISTRY_PROXY": fmt.Sprint(registry.RegistryMode == state.RegistryModeProxy),
			"REGISTRY_AUTH_PUSH": registry.PushPassword, "REGISTRY_AUTH_PULL": registry.PullPassword, "REGISTRY_SECRET": registry.Secret,
			"GIT_PUSH": git.PushUsername, "GIT_AUTH_PUSH": git.PushPassword, "GIT_PULL": git.PullUsername, "GIT_AUTH_PULL": git.PullPassword,
			"INJECTOR_IMAGE": injector.Image, "INJECTOR_HOSTPORT": fmt.Sprint(injector.Port), "INJECTOR_SHASUM": injector.PayLoadShaSum,
			"INJECTOR_PAYLOAD_CONFIGMAPS": fmt.Sprint(injector.PayLoadConfigMapAmount), "SEED_REGISTRY": state.LocalhostRegistryAddress(s.IPFamily, injector.Port),
			"AGENT_CA": encode(s.AgentTLS.CA), "AGENT_CRT": encode(s.AgentTLS.Cert), "AGENT_KEY": encode(s.AgentTLS.Key),
			"AGENT_MUTATION_POLICY": string(s.AgentMutationPolicy),
		}
		values := map[string]string{}
		for name, marker := range allMarkers(got) {
			values[name] = marker.Value
		}
		if diff := cmp.Diff(want, values); diff != "" {
			t.Error(diff)
		}

		seen, err := template.Objects{}.WithState(template.StateAccess{State: &s})
		if err != nil {
			t.Fatal(err)
		}
		public := seen["State"].(map[string]any)
		if registry.RegistryMode == "" {
			delete(public["Registry"].(map[string]any), "Mode")
		}
		if diff := cmp.Diff(public, got.Public); diff != "" {
			t.Error(diff)
		}
	}
}

// Zarf's list of markers is in an internal package, which no other module can import. So this test reads its source.
func TestMarkersAreZarfs(t *testing.T) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/zarf-dev/zarf/src/pkg/state").Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "../../internal/packager/template/template.go"))
	if err != nil {
		t.Fatal(err)
	}
	sensitive := map[string]bool{}
	for _, match := range regexp.MustCompile(`"([A-Z][A-Z0-9_]+)"[:\]]`).FindAllStringSubmatch(string(source), -1) {
		sensitive[match[1]] = strings.Contains(string(source), fmt.Sprintf("key == %q", match[1]))
	}
	delete(sensitive, "HTPASSWD") // its salt is random

	got := map[string]bool{}
	for name, marker := range allMarkers(kube.New(stateServer{}).ZarfState(t.Context())) {
		got[name] = marker.Sensitive
	}
	if diff := cmp.Diff(sensitive, got); diff != "" {
		t.Error(diff)
	}
}
