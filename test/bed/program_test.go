package bed

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// script makes a directory that holds one program.
func script(t *testing.T, name, body string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOnlyASuitableVersionOnPathCounts(t *testing.T) {
	oldest := script(t, "terraform", "echo Terraform v1.5.7")
	old := script(t, "terraform", "echo Terraform v1.11.4")
	current := script(t, "terraform", "echo Terraform v1.16.0")
	t.Setenv("PATH", strings.Join([]string{old, oldest, current}, ":"))

	for name, want := range map[string]string{"terraform": current, "terraform-oldest": oldest} {
		if got, _ := programs[name].onPath(); filepath.Dir(got) != want {
			t.Errorf("%s is %q, want the one in %s", name, got, want)
		}
	}
}

func TestMissingProgramSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := programs["tofu"].install(t.TempDir())
	const want = "bed: put tofu (>= 1.11) on PATH, or install micromamba, which then fetches opentofu 1.11.5 from conda-forge"
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
