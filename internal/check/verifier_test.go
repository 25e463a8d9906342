package check

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/tapguard/tapguard/internal/policy"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/test/bed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func recorded(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(bed.Data("recorded", name+".json"))
	must(t, err)
	return data
}

// verifierIn returns a verifier for a directory of pairs of name and content,
// which has the packages beside it as the recorded plans expect.
func verifierIn(t *testing.T, files ...string) *Verifier {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "work")
	must(t, os.Mkdir(dir, 0o700))
	must(t, os.Symlink(bed.Data("packages"), filepath.Join(dir, "..", "packages")))
	for file := range slices.Chunk(files, 2) {
		must(t, os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600))
	}
	cfg, diags := tfconfig.Load(tfconfig.ReadRules(tfconfig.Dir{Path: dir}), nil)
	guards, more := policy.Parse(cfg.RuleFiles)
	diags = diags.Extend(more)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return NewVerifier(Options{Config: cfg, Policy: guards, Workspace: "default", Dir: dir, Getenv: os.Getenv, PrivateDir: t.TempDir()})
}

// judgeJSON decodes a plan, and has v judge it.
func judgeJSON(t *testing.T, v *Verifier, text []byte, r Request) (Result, error) {
	t.Helper()
	var err error
	r.Plan, err = DecodePlan(text)
	if err != nil {
		return Result{}, err
	}
	return v.Plan(t.Context(), r)
}

// replay serves recorded Secrets as the ambient cluster. The function returns the paths asked for since its last call.
func replay(t *testing.T, secrets string) func() []string {
	t.Helper()
	var list struct{ Items json.RawMessage }
	must(t, json.Unmarshal(recorded(t, secrets+".secrets"), &list))
	var mu sync.Mutex
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		path := strings.TrimPrefix(r.URL.Path, "/api/v1/namespaces/")
		if bed.ServeNoObjects(w, r) {
			return
		}
		asked = append(asked, r.Method+" "+path)
		switch path {
		case "kube-system":
			fmt.Fprint(w, `{"metadata":{"uid":"5d1c"}}`)
		case "zarf/secrets":
			fmt.Fprintf(w, `{"kind":"SecretList","items":%s}`, list.Items)
		default:
			if strings.HasPrefix(r.URL.Query().Get("labelSelector"), "owner=helm") {
				fmt.Fprint(w, `{"kind":"SecretList","items":[]}`)
			} else {
				http.NotFound(w, r)
			}
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "config"))
	must(t, os.WriteFile(os.Getenv("KUBECONFIG"), fmt.Appendf(nil,
		"current-context: a\ncontexts: [{name: a, context: {cluster: a}}]\nclusters: [{name: a, cluster: {server: %q}}]\n", server.URL), 0o600))
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		defer func() { asked = nil }()
		return slices.Sorted(slices.Values(asked))
	}
}

func TestRequestsDoNotGrowWithThePlan(t *testing.T) {
	asked := replay(t, "lifecycle/02-apply-create")
	const oneList = "[GET kube-system GET podinfo/secrets GET zarf/secrets]" // of the records, and of the releases in each namespace; objects are asked for one by one
	for plan, want := range map[string]string{
		"lifecycle/04-upgrade":                  oneList,
		"provider-config/01-create":             "[GET kube-system GET other/secrets GET podinfo/secrets GET zarf/secrets]",
		"lifecycle/03-noop":                     "[]",
		"timeouts-only/05-bad-creds-no-refresh": "[]",
	} {
		_, err := judgeJSON(t, verifierIn(t), recorded(t, plan+".plan"), Request{Applying: true})
		must(t, err)
		if got := fmt.Sprint(asked()); got != want {
			t.Errorf("%s asks %s, want %s", plan, got, want)
		}
	}
}

// Plans outlive releases of tf, so this format must stay readable.
func TestStamp(t *testing.T) {
	replay(t, "lifecycle/02-apply-create")
	const stamp = `{"version":1,"cluster_uid":"5d1c","sources":{"uds_package.p":{"name":"podinfo","version":"2.0.0",` +
		`"aggregate_checksum":"2774aaea27c47d96233e4bf402fecc1247a298831f5059c59ec47b71df346840"}}}`
	renewed := strings.TrimSuffix(stamp, "}}}") + `,"definition":"`
	for given, want := range map[string]string{
		"":    "the plan's stamp is damaged",
		stamp: renewed,
		strings.Replace(stamp, "{", `{"later":true,`, 1): renewed,
		strings.Replace(stamp, "5d1c", "0000", 1):        "wrong-cluster",
		strings.Replace(stamp, "2774", "0000", 1):        "source-changed",
		strings.Replace(stamp, ":1,", ":2,", 1):          "the plan's stamp is damaged",
		stamp[:40]:                                       "the plan's stamp is damaged",
	} {
		result, err := judgeJSON(t, verifierIn(t), recorded(t, "lifecycle/04-upgrade.plan"), Request{Applying: true, Stamp: []byte(given)})
		got := string(result.Stamp)
		if err != nil {
			got = err.Error()
		}
		for _, f := range result.Report.Findings {
			got += f.Check
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("with %s:\n%s, want %s", given, got, want)
		}
	}
}

func TestOnlyAPinnedClusterIsHeldStill(t *testing.T) {
	replay(t, "lifecycle/02-apply-create")
	envAfterCheck := func(arguments string) []string {
		v := verifierIn(t, "tap.hcl", "guard {\n  cluster {\n"+arguments+"\n  }\n}\n")
		_, err := judgeJSON(t, v, recorded(t, "lifecycle/08-replace.plan"), Request{Applying: true})
		must(t, err)
		env, err := v.ApplyEnv()
		must(t, err)
		return env
	}
	for _, arguments := range []string{`created_by = "a.b"`, "uid = \"5d1c\"\ncreated_by = \"uds_package.p\""} {
		if env := envAfterCheck(arguments); env != nil {
			t.Errorf("%s: %q", arguments, env)
		}
	}

	copied := strings.TrimPrefix(strings.Join(envAfterCheck(`uid = "5d1c"`), " "), "KUBECONFIG=")
	must(t, os.Remove(os.Getenv("KUBECONFIG")))
	kubeconfig, err := clientcmd.LoadFromFile(copied)
	must(t, err)
	info, err := os.Stat(copied)
	must(t, err)
	if kubeconfig.CurrentContext != "a" || kubeconfig.Clusters["a"] == nil || info.Mode().Perm() != 0o600 {
		t.Errorf("mode %s: %+v", info.Mode(), kubeconfig)
	}
}

func emptyState() ([]byte, error) { return []byte(`{"format_version":"1.0"}`), nil }

func TestImport(t *testing.T) {
	asked := replay(t, "secret-name-mismatch/03-edited")
	for _, c := range []struct {
		address, id       string
		contacts, blocked bool
	}{
		{`module.m["a"].uds_package.p`, "podinfo", true, true},
		{"uds_package.p", "other", true, false},
		{"uds_package.p", "absent", true, false},
		{"uds_package.p", "a:b:c", false, false},
		{"terraform_data.p", "podinfo", false, false},
		{"nonsense", "podinfo", false, false},
	} {
		result, err := verifierIn(t).Import(t.Context(), c.address, c.id, emptyState)
		must(t, err)
		if contacts := len(asked()) > 0; contacts != c.contacts || result.Report.Blocked() != c.blocked {
			t.Errorf("%+v: contacts %t, finds %+v", c, contacts, result.Report.Findings)
		}
	}
}

func TestAnUnresolvedSettingIsNamed(t *testing.T) {
	replay(t, "alias-import-destroy/03-apply-destroy")
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	registry, err := bed.StartRegistry(t.Context(), "")
	must(t, err)
	defer registry.Close()
	plan := strings.NewReplacer(
		`"../packages/zarf-package-podinfo-amd64-1.0.0.tar.zst"`, `"oci://`+registry.Host+`/pk/podinfo:1.0.0"`,
		`"insecure_force_http":{"constant_value":true}`, `"insecure_force_http":{"references":["data.a.b"]}`,
	).Replace(string(recorded(t, "lifecycle/01-create.plan")))

	for variable, want := range map[string]string{"": "tf cannot work out the provider's insecure_force_http", "true": "verified 1 package"} {
		t.Setenv("UDS_INSECURE_FORCE_HTTP", variable)
		result, err := judgeJSON(t, verifierIn(t), []byte(plan), Request{})
		must(t, err)
		var text strings.Builder
		must(t, result.Report.WriteText(&text, false))
		if !strings.Contains(text.String(), want) {
			t.Errorf("with %q:\n%s", variable, &text)
		}
	}
}

func TestUsesUDS(t *testing.T) {
	for lock, want := range map[string]bool{
		"provider \"mirror.example/defenseunicorns/uds\" {\r\n}": true,
		"provider \"registry.opentofu.org/acme/uds\" {\n}":       true,
		"provider \"registry.opentofu.org/acme/clouds\" {\n}":    false,
		"# provider \"a/defenseunicorns/uds\" {}":                false,
	} {
		if got := UsesUDS(verifierIn(t, ".terraform.lock.hcl", lock).Config); got != want {
			t.Errorf("%s: %t", lock, got)
		}
	}
}

func FuzzPlan(f *testing.F) {
	for _, name := range []string{"namespace/07-import-ns-omitted", "version-drift/03-after-outside-upgrade", "unknown-source/01-create"} {
		data, err := os.ReadFile(bed.Data("recorded", name+".plan.json"))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	// Whatever the plan names is looked for in an empty directory, and there is no cluster.
	f.Setenv("UDS_LOCAL_PATH_OVERRIDE", f.TempDir())
	f.Setenv("KUBECONFIG", os.DevNull)
	f.Setenv("KUBERNETES_SERVICE_HOST", "")
	f.Fuzz(func(t *testing.T, data []byte) {
		result, err := judgeJSON(t, NewVerifier(Options{Getenv: os.Getenv, Config: &tfconfig.Config{Index: tfconfig.NewIndex(nil), OriginalIndex: tfconfig.NewIndex(nil)}}), data, Request{Applying: true, Refreshed: true})
		if passed := err == nil && !result.Report.Blocked(); passed != (result.Stamp != nil) || result.Report.Verified > 0 {
			t.Errorf("stamp %s with %v and %+v", result.Stamp, err, result.Report)
		}
	})
}
