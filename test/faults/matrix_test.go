package faults

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/inflight"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/verdict"
	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/kube"
)

const (
	// littlePatience is for a fault that lasts, which the guards wait out. It must still do for the sound reads on a busy machine.
	littlePatience = 4 * time.Second
	muchPatience   = 16 * time.Second
	briefly        = 200 * time.Millisecond
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is one working directory, with proxies of its own before the shared cluster and registry.
type site struct {
	*testing.T
	dir               string
	cluster, registry *bed.Proxy
	token             string
	pkg               string // the name of the package to create
	source            string
	namespace         cty.Value
	patience          time.Duration
}

func newSite(t *testing.T, cluster *bed.Cluster, registry *bed.Registry, pkg string) *site {
	t.Helper()
	s := &site{T: t, dir: t.TempDir(), pkg: pkg, source: "package.tar.zst", namespace: cty.NullVal(cty.String), patience: littlePatience}
	var err error
	s.cluster, err = bed.StartProxy(cluster.Server)
	must(t, err)
	t.Cleanup(s.cluster.Close)
	s.registry, err = bed.StartProxy("http://" + registry.Host)
	must(t, err)
	t.Cleanup(s.registry.Close)

	admin, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	must(t, err)
	s.token = admin.AuthInfos["bed"].Token
	s.connect(s.cluster.URL, "{token: "+s.token+"}")
	archive, err := os.ReadFile(bed.Package(pkg, "1.0.0"))
	must(t, err)
	s.write(s.source, string(archive))
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name, text string) { must(s.T, os.WriteFile(s.path(name), []byte(text), 0o600)) }

func (s *site) cut(name string, size int64) { must(s.T, os.Truncate(s.path(name), size)) }

func (s *site) remove(name string) { must(s.T, os.Remove(s.path(name))) }

// unreadable puts a directory in a file's place, which not even root can read as one.
func (s *site) unreadable(name string) {
	s.remove(name)
	must(s.T, os.Mkdir(s.path(name), 0o700))
}

func (s *site) connect(server, user string) {
	s.write("kubeconfig", fmt.Sprintf("clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]\n"+
		"users: [{name: u, user: %s}]\ncontexts: [{name: c, context: {cluster: c, user: u}}]\ncurrent-context: c\n", server, user))
}

// login has the kubeconfig log in with a script, in which "succeed" prints the credential.
func (s *site) login(script string) {
	credential := `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"` + s.token + `"}}`
	s.write("login.sh", fmt.Sprintf("cd %q\nsucceed() { echo '%s'; }\n%s\n", s.dir, credential, script))
	s.loginWith("sh")
}

func (s *site) loginWith(program string) {
	s.connect(s.cluster.URL, fmt.Sprintf("{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: %s, args: [%q]}}", program, s.path("login.sh")))
}

func (s *site) pullFrom(host string) { s.source = "oci://" + host + "/pk/" + s.pkg + ":1.0.0" }

func (s *site) closedPort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(s.T, err)
	must(s.T, listener.Close())
	return listener.Addr().String()
}

func (s *site) struck() bool { return s.cluster.Struck() || s.registry.Struck() }

func (s *site) getenv(name string) string {
	return map[string]string{"KUBECONFIG": "kubeconfig", "HOME": s.dir, "UDS_INSECURE_FORCE_HTTP": "true"}[name]
}

// apply checks the create of the package as an apply does, and says what becomes of it.
// meanwhile runs between the check before the prompt and the one in flight.
func (s *site) apply(meanwhile func()) string {
	planned := cty.ObjectVal(map[string]cty.Value{
		"source": cty.StringVal(s.source), "architecture": cty.StringVal("amd64"),
		"id": cty.NullVal(cty.String), "name": cty.NullVal(cty.String), "namespace": s.namespace,
	})
	after, err := ctyjson.Marshal(planned, planned.Type())
	must(s.T, err)
	plan := fmt.Appendf(nil, `{"format_version":"1.2","resource_changes":[{"address":"uds_package.p","mode":"managed","type":"uds_package",`+
		`"provider_name":"defenseunicorns/uds","change":{"actions":["create"],"after":%s}}]}`, after)

	decoded, err := check.DecodePlan(plan)
	must(s.T, err)
	config, _ := tfconfig.Load(tfconfig.ReadRules(tfconfig.Dir{Path: s.dir}), nil) // of an empty directory

	verifier := check.NewVerifier(check.Options{Config: config, Dir: s.dir, Getenv: s.getenv, Patience: s.patience})
	result, err := verifier.Plan(s.Context(), check.Request{Plan: decoded, Applying: true, Hosted: func(string) bool { return true }})
	must(s.T, err)
	if f := result.Report.Findings; len(f) > 0 && f[0].Severity == verdict.Block {
		return "refused: " + f[0].Check
	}
	meanwhile()
	judge, err := inflight.NewJudge(result.Briefing, s.getenv)
	must(s.T, err)
	ruling := judge.Admit(s.Context(), inflight.Change{Prior: cty.NullVal(planned.Type()), Planned: planned})
	if ruling.Refused {
		_, name, _ := strings.Cut(ruling.Diagnostics[0].Summary, " [")
		return "refused in flight: " + strings.TrimSuffix(name, "]")
	}
	return "applied"
}

// A cell is one read and one way for it to fail.
type cell struct {
	spoil func(*site)
	want  string
}

const (
	noCluster    = "refused: cluster-unreachable"
	noSource     = "refused: source-unverified"
	harmSeen     = "refused: shared-release"
	valuesAtRisk = "refused: values-reset"

	objectsUnchecked = "refused: server-refuses"

	// An apply may yet create what these lack, so they only warn beforehand.
	noClusterInFlight = "refused in flight: cluster-unreachable"
	noSourceInFlight  = "refused in flight: source-unverified"
)

func lastingFaults() map[string]cell {
	cells := map[string]cell{
		"nothing": {func(*site) {}, harmSeen},

		"kubeconfig/missing": {func(s *site) { s.remove("kubeconfig") }, noClusterInFlight},
		"kubeconfig/empty":   {func(s *site) { s.cut("kubeconfig", 0) }, noClusterInFlight},
		"kubeconfig/refused": {func(s *site) { s.unreadable("kubeconfig") }, noCluster},
		"kubeconfig/cut":     {func(s *site) { s.cut("kubeconfig", 50) }, noCluster},
		"kubeconfig/garbage": {func(s *site) { s.write("kubeconfig", "\x00<html>") }, noCluster},

		"login/missing": {func(s *site) { s.loginWith("./no-such-plugin") }, noCluster},
		"login/refused": {func(s *site) { s.login("exit 1") }, noCluster},
		"login/expired": {func(s *site) { s.connect(s.cluster.URL, "{token: expired}") }, noCluster},
		"login/cut":     {func(s *site) { s.login("succeed | cut -c1-40") }, noCluster},
		"login/garbage": {func(s *site) { s.login("echo '<html>'") }, noCluster},
		"login/slow":    {func(s *site) { s.login("sleep 6; succeed") }, harmSeen},

		"cluster/down":  {func(s *site) { s.connect("https://"+s.closedPort(), "{}") }, noCluster},
		"registry/down": {func(s *site) { s.pullFrom(s.closedPort()) }, noSource},

		"archive/missing": {func(s *site) { s.remove(s.source) }, noSourceInFlight},
		"archive/refused": {func(s *site) { s.unreadable(s.source) }, noSource},
		"archive/empty":   {func(s *site) { s.cut(s.source, 0) }, noSource},
		"archive/cut":     {func(s *site) { s.cut(s.source, 1000) }, noSource},
		"archive/garbage": {func(s *site) { s.write(s.source, "<html>") }, noSource},
	}
	for kind := range bed.Faults {
		for read, spoil := range serverReads(kind, time.Hour) {
			cells[read+"/"+kind] = cell{spoil, noCluster}
			if strings.HasPrefix(read, "registry") {
				cells[read+"/"+kind] = cell{spoil, noSource}
			}
		}
	}
	// A create needs the records alone, and a tag may be pushed during the apply.
	cells["cluster uid/refused"] = cell{cells["cluster uid/refused"].spoil, harmSeen}
	cells["registry tag/missing"] = cell{cells["registry tag/missing"].spoil, noSourceInFlight}
	return cells
}

// serverReads returns, for each request that the guards make, a way to spoil it.
func serverReads(kind string, duration time.Duration) map[string]func(*site) {
	cluster := func(path string) func(*site) {
		return func(s *site) { s.cluster.Spoil(bed.Faults[kind], path, duration) }
	}
	registry := func(path string) func(*site) {
		return func(s *site) {
			s.pullFrom(s.registry.Listener.Addr().String())
			s.registry.Spoil(bed.Faults[kind], path, duration)
		}
	}
	return map[string]func(*site){
		"cluster uid":       cluster("/kube-system"),
		"cluster records":   cluster("/zarf/secrets"),
		"registry tag":      registry("/manifests/1.0.0"),
		"registry manifest": registry("/manifests/sha256"),
		"registry layer":    registry("/blobs/"),
	}
}

// objectReads are the requests on which the checks of objects rest, for the package "other".
var objectReads = map[string]string{
	"server version": "GET /version",
	"served kinds":   "GET /apis",
	"zarf state":     "GET /api/v1/namespaces/zarf/secrets/zarf-state",
	"live object":    "GET /api/v1/namespaces/other/configmaps/",
	"dry run":        "dryRun=All",
}

// componentLayer is components/chart.tar of podinfo 1.0.0, which holds the chart's values.
const componentLayer = "sha256:fcd549fb94f6"

// addRelease stores the Helm release live/podinfo, with a value that the package does not set.
func addRelease(t *testing.T, cluster *bed.Cluster) {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, `{"name":"podinfo","namespace":"live","version":1,"info":{"status":"deployed"},"config":{"replicas":3}}`)
	must(t, errors.Join(err, w.Close()))

	secret := kube.New("Secret", "live", "sh.helm.release.v1.podinfo.v1")
	secret.Metadata.Labels = map[string]string{"owner": "helm", "name": "podinfo", "status": "deployed", "version": "1"}
	encode := base64.StdEncoding.EncodeToString
	secret.Data = map[string]string{"release": encode([]byte(encode(packed.Bytes())))} // Helm's own encoding, then the Secret's
	must(t, cluster.Apply(t.Context(), kube.New("Namespace", "", "live")))
	must(t, cluster.Apply(t.Context(), secret))
}

func TestMatrix(t *testing.T) {
	cluster, err := bed.StartCluster(t.Context())
	must(t, err)
	defer cluster.Close()
	must(t, cluster.AddRecord(t.Context(), "alias-my-podinfo-1.0.0"))
	registry, err := bed.StartRegistry(t.Context(), "")
	must(t, err)
	defer registry.Close()

	// The cells mostly wait, so more of them run at once than there are cores.
	var wg sync.WaitGroup
	defer wg.Wait()
	slots := make(chan struct{}, 24)
	run := func(name, pkg string, body func(*site)) {
		wg.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			t.Run(name, func(t *testing.T) { body(newSite(t, cluster, registry, pkg)) })
		})
	}

	addRelease(t, cluster)
	runLasting(run)
	runPassing(run)
}

// A runner runs one cell, on the create of a package.
type runner func(name, pkg string, body func(*site))

// runLasting runs the cells whose fault does not go away.
func runLasting(run runner) {
	// podinfo would be deployed over its alias.
	for name, c := range lastingFaults() {
		run("lasting/"+name, "podinfo", func(s *site) {
			c.spoil(s)
			if got := s.apply(func() {}); got != c.want {
				s.Errorf("%s, want %s", got, c.want)
			}
		})
	}

	// In namespace "live", podinfo would be deployed over a release that has other values, and no record.
	run("lasting/nothing, over a release", "podinfo", func(s *site) {
		s.namespace = cty.StringVal("live")
		if got := s.apply(func() {}); got != valuesAtRisk {
			s.Error(got)
		}
	})
	for kind, fault := range bed.Faults {
		for read, spoil := range map[string]func(*site){
			"helm releases": func(s *site) { s.cluster.Spoil(fault, "/live/secrets", time.Hour) },
			"registry component": func(s *site) {
				s.pullFrom(s.registry.Listener.Addr().String())
				s.registry.Spoil(fault, componentLayer, time.Hour)
			},
		} {
			run("lasting/"+read+"/"+kind, "podinfo", func(s *site) {
				s.namespace = cty.StringVal("live")
				spoil(s)
				if got := s.apply(func() {}); !strings.HasPrefix(got, "refused: ") || !s.struck() {
					s.Errorf("%s, or the fault never struck", got)
				}
			})
		}
	}

	// "other" is harmless, but nothing shows that while one of these reads fails.
	for kind, fault := range bed.Faults {
		for read, request := range objectReads {
			run("lasting/"+read+"/"+kind, "other", func(s *site) {
				s.cluster.Spoil(fault, request, time.Hour)
				if got := s.apply(func() {}); got != objectsUnchecked || !s.struck() {
					s.Errorf("%s, or the fault never struck", got)
				}
			})
		}
	}
}

// runPassing runs the cells whose fault sets in late, or goes away.
func runPassing(run runner) {
	for kind := range bed.Faults {
		// "other" is harmless, but a fault that sets in after the prompt leaves that unknown.
		run("late/cluster records/"+kind, "other", func(s *site) {
			if got := s.apply(func() { serverReads(kind, time.Hour)["cluster records"](s) }); got != noClusterInFlight {
				s.Error(got)
			}
		})
		if kind == "missing" || kind == "refused" {
			continue // These are answers, and asking again would not change them.
		}
		spoilers := serverReads(kind, briefly)
		for read, request := range objectReads {
			spoilers[read] = func(s *site) { s.cluster.Spoil(bed.Faults[kind], request, briefly) }
		}
		for read, spoil := range spoilers {
			run("brief/"+read+"/"+kind, "other", func(s *site) {
				s.patience = muchPatience
				spoil(s)
				if got := s.apply(func() {}); got != "applied" || !s.struck() {
					s.Errorf("%s, or the fault never struck", got)
				}
			})
		}
	}
	run("brief/login", "other", func(s *site) {
		s.patience = muchPatience
		s.login("if [ -e tried ]; then succeed; else touch tried; exit 1; fi")
		if got := s.apply(func() {}); got != "applied" {
			s.Error(got)
		}
	})
}
