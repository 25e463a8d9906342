//go:build outside

package patcher_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// These tests run other projects' data, which is not kept here:
//
//	JSON_PATCH_TESTS=DIR TAP_TESTDATA=DIR go test -tags outside ./patcher -run Outside

// TestOutsideJSONPatch takes a checkout of github.com/json-patch/json-patch-tests.
func TestOutsideJSONPatch(t *testing.T) {
	dir := os.Getenv("JSON_PATCH_TESTS")
	t.Log(runVectors(t, filepath.Join(dir, "tests.json"))+runVectors(t, filepath.Join(dir, "spec_tests.json")), "vectors")
}

// TestOutsideTAP takes pkg/tap/testdata of github.com/seal-io/tap.
func TestOutsideTAP(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(os.Getenv("TAP_TESTDATA"), "*", "*"))
	if len(dirs) == 0 {
		t.Fatal("TAP_TESTDATA names no fixtures")
	}
	for _, dir := range dirs {
		kind, name := filepath.Base(filepath.Dir(dir)), filepath.Base(dir)
		t.Run(kind+"/"+name, func(t *testing.T) {
			input := readProject(t, dir)
			if kind == "load" {
				if _, diags := input.patch(t); diags.HasErrors() != strings.HasPrefix(name, "invalid_") {
					t.Error(describe(diags))
				}
				return
			}
			delete(input, "expected/main.tf")
			if diff := cmp.Diff(meaning(t, readProject(t, filepath.Join(dir, "expected"))), meaning(t, input.patched(t))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
