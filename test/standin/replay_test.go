package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/test/bed"
)

// A replay runs bare OpenTofu through one recorded scenario.
type replay struct {
	t                   *testing.T
	bed                 *bed.Cluster
	engine, dir, source string
	env                 []string
}

func newReplay(t *testing.T, scenario string) *replay {
	t.Helper()
	home := t.TempDir()
	r := &replay{t: t, dir: filepath.Join(home, "work"), source: bed.Data("recorded", scenario)}
	var err error
	r.engine, err = bed.Program("tofu")
	r.check(err)
	mirror, err := bed.Mirror(home)
	r.check(err)
	r.bed, err = clusters.Get(t.Context())
	r.check(err)
	t.Cleanup(func() { clusters.Put(r.bed) })
	r.env = append(bed.Env(home), "TF_CLI_CONFIG_FILE="+mirror, "KUBECONFIG="+r.bed.Kubeconfig, "UDS_DEFAULT_ARCHITECTURE=amd64")

	r.check(os.Symlink(bed.Data("packages"), filepath.Join(home, "packages")))
	r.check(os.Mkdir(r.dir, 0o750))
	r.write("versions.tf", bed.Versions)
	r.tofu("init")
	return r
}

// deployOutside deploys version 1.0.0 of pkg as name, and leaves it unmanaged.
func (r *replay) deployOutside(pkg, name, arguments string) {
	r.t.Helper()
	r.check(bed.Alias(bed.Package(pkg, "1.0.0"), filepath.Join(r.dir, "outside.tar.zst"), name))
	r.write("main.tf", fmt.Sprintf("resource \"uds_package\" \"outside\" {\n source = \"outside.tar.zst\"\n %s\n}", arguments))
	r.tofu("apply", "-auto-approve", "-state=outside.tfstate")
}

func (r *replay) configure(step string) {
	r.t.Helper()
	r.write("main.tf", string(r.read(filepath.Join(r.source, step+".main.tf"))))
}

// plan plans a step's configuration and compares the plan with the recording.
func (r *replay) plan(step string, args ...string) *replay {
	r.t.Helper()
	r.configure(step)
	r.tofu(append([]string{"plan", "-out=plan"}, args...)...)
	var got, want struct {
		Changes []tfjson.ResourceChange `json:"resource_changes"`
		Drift   []tfjson.ResourceChange `json:"resource_drift"`
	}
	r.check(json.Unmarshal(r.tofu("show", "-json", "plan"), &got))
	r.check(json.Unmarshal(r.read(filepath.Join(r.source, step+".plan.json")), &want))
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Fatalf("plan %s (-recorded +got):\n%s", step, diff)
	}
	return r
}

func (r *replay) apply(step string) {
	r.t.Helper()
	r.tofu("apply", "plan")
	r.cluster(step)
}

func (r *replay) applyFails(step string) {
	r.t.Helper()
	if r.command("apply", "plan").Run() == nil {
		r.t.Fatalf("%s succeeded", step)
	}
	r.cluster(step)
}

// cluster compares the cluster with the recording, which has all releases on
// one line and all ConfigMaps on another.
func (r *replay) cluster(step string) {
	r.t.Helper()
	var want strings.Builder
	for line := range strings.Lines(string(r.read(filepath.Join(r.source, step+".cluster.txt")))) {
		kind, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if kind == "secret" {
			fmt.Fprintln(&want, kind, rest)
			continue
		}
		for item := range strings.FieldsSeq(rest) {
			fmt.Fprintln(&want, strings.TrimSuffix(kind, ":"), item)
		}
	}
	got, err := r.bed.Summary(r.t.Context())
	r.check(err)
	if got != want.String() {
		r.t.Fatalf("cluster after %s:\n%s\nrecorded:\n%s", step, got, &want)
	}
}

func (r *replay) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), r.engine, args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

func (r *replay) tofu(args ...string) []byte {
	r.t.Helper()
	out, err := r.command(args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("tofu %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

func (r *replay) read(path string) []byte {
	r.t.Helper()
	text, err := os.ReadFile(path)
	r.check(err)
	return text
}

func (r *replay) write(name, text string) {
	r.t.Helper()
	r.check(os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600))
}

func (r *replay) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
