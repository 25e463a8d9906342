package adopt

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/fact"
)

const rawOnly = `{metadata: {name: web, version: "1"}, components: [{name: c, required: true, manifests: [{name: m, namespace: ns}]}]}`

// aliased returns a site with package web deployed under a name, and that one's raw release.
func aliased(t *testing.T, name string, live fact.LiveRelease) Input {
	t.Helper()
	s := newSite()
	s.deploy(t, fact.ID{Name: name}, "web.tar.zst", rawOnly)
	s.releases[fact.Release{Namespace: "ns", Name: fact.RawReleaseName(name, "c", "m")}] = live
	return Input{
		Directory: Directory{Declares: func(string) bool { return false }},
		Cluster:   Cluster{Context: name, UID: "uid", Records: s.records},
		Reader:    s,
	}
}

func TestNamesStayTextInTheScript(t *testing.T) {
	const odd = "-a'b\" $(touch ran) `touch ran`;\ntouch ran #\\"
	manifest := "# nothing\n---\n" + `{"apiVersion": "v1", "kind": "List", "items": [
  {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": ` + quote(odd) + `, "namespace": "elsewhere"}}]}`
	in := aliased(t, odd, fact.LiveRelease{Revision: 1, Status: "deployed", Manifest: manifest})
	script, err := Handover(t.Context(), in, fact.ID{Name: odd}, "web.tar.zst")
	must(t, err)

	// This kubectl notes its arguments, and answers as the cluster would.
	kubectl := `kubectl() {
  printf '%s\0' "$@" >>arguments
  case "$*" in *kube-system*) echo uid ;; *jsonpath=owner*) echo owner=` + fact.RawReleaseName(odd, "c", "m") + ` ;; esac
}
`
	dir := t.TempDir()
	sh := exec.CommandContext(t.Context(), "sh", "-c", kubectl+string(script.Text))
	sh.Dir = dir
	if out, err := sh.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("a name ran as a command")
	}
	text, err := os.ReadFile(filepath.Join(dir, "arguments"))
	must(t, err)
	arguments := strings.Split(string(text), "\x00")
	for _, want := range []string{"--context=" + odd, "zarf-package-" + odd, odd, "Role.v1.rbac.authorization.k8s.io", "--namespace=elsewhere", "patch"} {
		if !slices.Contains(arguments, want) {
			t.Errorf("kubectl did not get %q", want)
		}
	}
}

func TestHandoverRefusesARelease(t *testing.T) {
	for want, live := range map[string]fact.LiveRelease{
		"is failed":                  {Revision: 2, Status: "failed"},
		"is pending-upgrade":         {Revision: 2, Status: "pending-upgrade"},
		"cannot be read: forbidden":  {Problem: "forbidden"},
		"without a kind or a name":   {Revision: 1, Status: "deployed", Manifest: "kind: Secret\ndata: hunter2"},
		"not a series of Kubernetes": {Revision: 1, Status: "deployed", Manifest: "[hunter2"},
	} {
		_, err := Handover(t.Context(), aliased(t, "mine", live), fact.ID{Name: "mine"}, "web.tar.zst")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// After a failed onSuccess action, the record ends at a component that says Succeeded, and hides the releases of the later ones.
func TestADeploymentThatStoppedEarlyIsNamed(t *testing.T) {
	const twoComponents = `{metadata: {name: web, version: "1"}, components: [
		{name: first, required: true, actions: {onDeploy: {onSuccess: [{cmd: "false"}]}}},
		{name: second, manifests: [{name: m, namespace: ns}]}]}`
	s := newSite()
	for _, name := range []string{"web", "mine"} {
		s.deploy(t, fact.ID{Name: name}, "oci://r.example/web:1", twoComponents)
	}
	for i := range s.records {
		s.records[i].DeployedComponents = s.records[i].DeployedComponents[:1]
	}
	in := s.hclInput(t, packageBlock("a", "web", `optional_components = ["second"]`), "", "")

	_, adoptErr := Bundle(t.Context(), in, nil)
	in.Bundle, in.Cluster.Records = nil, s.records[1:]
	_, handoverErr := Handover(t.Context(), in, fact.ID{Name: "mine"}, "oci://r.example/web:1")
	for _, err := range []error{adoptErr, handoverErr} {
		if err == nil || !strings.Contains(err.Error(), `stopped before component "second"`) {
			t.Errorf("got %v", err)
		}
	}
}
