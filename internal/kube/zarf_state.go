package kube

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net"
	"strconv"

	"github.com/tapguard/tapguard/internal/fact"
)

var stateSecret = fact.Ref{
	Resource:  fact.Resource{APIVersion: "v1", Kind: "Secret", Plural: "secrets", Namespaced: true},
	Namespace: "zarf",
	Name:      "zarf-state",
}

// zarfState is the part of Zarf's state.State that its markers and .State come from. test/zarfparity holds it to the original.
type zarfState struct {
	Distro              string
	StorageClass        string
	IPFamily            string
	AgentTLS            struct{ CA, Cert, Key []byte }
	AgentMutationPolicy string
	InjectorInfo        struct {
		InjectorImage, PayLoadShaSum string
		PayLoadConfigMapAmount, Port int
	}
	GitServer    struct{ Address, PushUsername, PushPassword, PullUsername, PullPassword string }
	RegistryInfo struct {
		Address, PushPassword, PullPassword, Secret string
		PushUsername, PullUsername                  string
		RegistryMode, MTLSStrategy                  string
		Port, NodePort                              int // an older state has only NodePort
	}
}

// ZarfState reads Zarf's state. Two markers differ at each deployment, and are
// left out: ###ZARF_HTPASSWD### has a random salt, and ###ZARF_DATA_INJECTION_MARKER### has the time.
func (c *Client) ZarfState(ctx context.Context) fact.ZarfState {
	found := c.get(ctx, stateSecret)
	if len(found.Objects) == 0 {
		return fact.ZarfState{Problem: found.Problem, Forbidden: found.Forbidden}
	}
	var state zarfState
	data, err := base64.StdEncoding.DecodeString(found.Objects[0].Text("data", "state"))
	if err != nil || json.Unmarshal(data, &state) != nil {
		return fact.ZarfState{Problem: "Secret zarf/zarf-state is damaged, or holds no state of Zarf's"}
	}
	return fact.ZarfState{
		Exists:  true,
		Markers: state.markers(),
		ComponentMarkers: map[string]map[string]fact.Marker{
			"zarf-agent":         state.agentMarkers(),
			"zarf-registry":      state.registryMarkers(),
			"zarf-seed-registry": state.registryMarkers(),
		},
		Public:    state.public(),
		Registry:  state.RegistryInfo.Address,
		Agent:     len(state.AgentTLS.Cert) > 0,
		AgentOnly: state.AgentMutationPolicy == "labeled",
	}
}

func (s zarfState) markers() map[string]fact.Marker {
	registry, git, injector := s.RegistryInfo, s.GitServer, s.InjectorInfo
	port := strconv.Itoa(s.registryPort())
	return map[string]fact.Marker{
		"###ZARF_STORAGE_CLASS###": {Value: s.StorageClass},
		"###ZARF_IPV6_ONLY###":     {Value: strconv.FormatBool(s.IPFamily == "ipv6")},

		"###ZARF_REGISTRY###":              {Value: registry.Address},
		"###ZARF_REGISTRY_PORT###":         {Value: port},
		"###ZARF_NODEPORT###":              {Value: port},
		"###ZARF_REGISTRY_PROXY###":        {Value: strconv.FormatBool(registry.RegistryMode == "proxy")},
		"###ZARF_REGISTRY_MTLS_ENABLED###": {Value: strconv.FormatBool(s.usesMutualTLS())},
		"###ZARF_REGISTRY_AUTH_PUSH###":    {Value: registry.PushPassword, Sensitive: true},
		"###ZARF_REGISTRY_AUTH_PULL###":    {Value: registry.PullPassword, Sensitive: true},

		"###ZARF_GIT_PUSH###":      {Value: git.PushUsername},
		"###ZARF_GIT_PULL###":      {Value: git.PullUsername},
		"###ZARF_GIT_AUTH_PUSH###": {Value: git.PushPassword, Sensitive: true},
		"###ZARF_GIT_AUTH_PULL###": {Value: git.PullPassword, Sensitive: true},

		"###ZARF_INJECTOR_IMAGE###":              {Value: injector.InjectorImage},
		"###ZARF_INJECTOR_HOSTPORT###":           {Value: strconv.Itoa(injector.Port)},
		"###ZARF_INJECTOR_PAYLOAD_CONFIGMAPS###": {Value: strconv.Itoa(injector.PayLoadConfigMapAmount)},
		"###ZARF_INJECTOR_SHASUM###":             {Value: injector.PayLoadShaSum},
	}
}

func (s zarfState) agentMarkers() map[string]fact.Marker {
	encode := base64.StdEncoding.EncodeToString
	return map[string]fact.Marker{
		"###ZARF_AGENT_CA###":              {Value: encode(s.AgentTLS.CA), Sensitive: true},
		"###ZARF_AGENT_CRT###":             {Value: encode(s.AgentTLS.Cert), Sensitive: true},
		"###ZARF_AGENT_KEY###":             {Value: encode(s.AgentTLS.Key), Sensitive: true},
		"###ZARF_AGENT_MUTATION_POLICY###": {Value: s.AgentMutationPolicy},
	}
}

func (s zarfState) registryMarkers() map[string]fact.Marker {
	return map[string]fact.Marker{
		"###ZARF_SEED_REGISTRY###":   {Value: s.seedAddress()},
		"###ZARF_REGISTRY_SECRET###": {Value: s.RegistryInfo.Secret, Sensitive: true},
	}
}

// inClusterGit is the address of the Git server that Zarf itself runs.
const inClusterGit = "http://zarf-gitea-http.zarf.svc.cluster.local:3000"

func (s zarfState) public() map[string]any {
	git, injector := s.GitServer, s.InjectorInfo
	registry := map[string]any{
		"Address":      s.RegistryInfo.Address,
		"Port":         s.registryPort(),
		"PushUsername": s.RegistryInfo.PushUsername,
		"PullUsername": s.RegistryInfo.PullUsername,
		"MTLSEnabled":  s.usesMutualTLS(),
		"SeedAddress":  s.seedAddress(),
	}
	// For a state that is older than the modes, Zarf guesses one.
	if mode := s.RegistryInfo.RegistryMode; mode != "" {
		registry["Mode"] = mode
	}
	return map[string]any{
		"Distro":       s.Distro,
		"StorageClass": s.StorageClass,
		"IPFamily":     s.IPFamily,
		"Registry":     registry,
		"Git": map[string]any{
			"Address":      git.Address,
			"PushUsername": git.PushUsername,
			"PullUsername": git.PullUsername,
			"IsInternal":   git.Address == inClusterGit,
		},
		"Injector": map[string]any{
			"Image":             injector.InjectorImage,
			"Port":              injector.Port,
			"PayloadConfigMaps": injector.PayLoadConfigMapAmount,
			"PayloadShaSum":     injector.PayLoadShaSum,
		},
	}
}

func (s zarfState) registryPort() int { return cmp.Or(s.RegistryInfo.Port, s.RegistryInfo.NodePort) }

func (s zarfState) usesMutualTLS() bool {
	return s.RegistryInfo.MTLSStrategy != "" && s.RegistryInfo.MTLSStrategy != "none"
}

func (s zarfState) seedAddress() string {
	loopback := "127.0.0.1"
	if s.IPFamily == "ipv6" {
		loopback = "::1"
	}
	return net.JoinHostPort(loopback, strconv.Itoa(s.InjectorInfo.Port))
}
