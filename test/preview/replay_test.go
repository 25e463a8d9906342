package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/kube"
)

const recording = "testdata/recording"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tell puts the recorded Secrets into a cluster, and has tf preview the recorded plan.
func tell(t *testing.T) []byte {
	t.Helper()
	tf, err := bed.TF()
	must(t, err)
	cluster, err := bed.StartCluster(t.Context())
	must(t, err)
	defer cluster.Close()

	secrets, err := os.ReadFile(filepath.Join(recording, "before.jsonl"))
	must(t, err)
	for line := range bytes.Lines(secrets) {
		var secret kube.Object
		must(t, json.Unmarshal(line, &secret))
		must(t, cluster.Apply(t.Context(), kube.New("Namespace", "", secret.Metadata.Namespace)))
		_, err := cluster.Do(t.Context(), http.MethodPatch, secret.Path(), bytes.Replace(line, []byte(secret.Metadata.UID), nil, 1))
		must(t, err)
	}

	cmd := exec.CommandContext(t.Context(), tf, strings.Fields(preview)[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = recording, append(bed.Env(t.TempDir()), "KUBECONFIG="+cluster.Kubeconfig), t.Output()
	told, _ := cmd.Output()
	if code := cmd.ProcessState.ExitCode(); code != 3 {
		t.Fatalf("tf exits %d, though some of the changes do harm", code)
	}
	return told
}

func TestThePreviewIsWhatTheRealProviderDid(t *testing.T) {
	told := tell(t)
	found, err := compare(recording, told)
	must(t, err)
	t.Log(found)
	for _, mismatch := range found.mismatches {
		t.Error(mismatch)
	}
	if len(found.fates) != 5 || len(found.values) != 3 || found.unknown == 0 || found.failed == 0 {
		t.Errorf("the recording lacks a kind of outcome: %s", found)
	}

	// The comparison must be able to fail.
	for _, lie := range [][2]string{{`"orphan"`, `"uninstall"`}, {`"remove"`, `"change"`}, {`"path": "a`, `"path": "z`}, {`"deploy-would-fail"`, `"other"`}} {
		found, err := compare(recording, bytes.ReplaceAll(told, []byte(lie[0]), []byte(lie[1])))
		must(t, err)
		if len(found.mismatches) == 0 {
			t.Errorf("%s in place of %s goes unseen", lie[1], lie[0])
		}
	}
}
