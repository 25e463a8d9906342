package bed

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// TF builds tf from this checkout and returns its absolute path. All test
// packages share the one binary, which is linked only when it is out of date.
//
// Call it from a test, not only from TestMain: that is where go test notes
// which files a cached result depends on.
//
// TAPGUARD_TEST_TF names another binary to use, such as an installed or an earlier one.
func TF() (string, error) {
	if path := os.Getenv("TAPGUARD_TEST_TF"); path != "" {
		return exec.LookPath(path)
	}
	return build("tf", "./cmd/tf", "cmd", "internal", "patcher", "guard")
}

// build compiles pkg into a directory of .tools/bin. sources are the directories that it is made from.
// Each checkout has a directory of its own, since several work trees may link to one .tools.
func build(name, pkg string, sources ...string) (string, error) {
	for _, source := range append(sources, "go.mod") {
		dependOn(Path(source))
	}
	return once(pkg, func() (string, error) {
		path := Path(".tools", "bin", fmt.Sprintf("%.4x", sha256.Sum256([]byte(root))), name)
		unlock, err := lock(path + ".lock")
		if err != nil {
			return "", err
		}
		defer unlock()
		cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, pkg)
		cmd.Dir = root
		cmd.Env = startEnv
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("bed: building %s: %w\n%s", pkg, err, out)
		}
		return path, nil
	})
}

// startEnv keeps the Go caches in reach of a test that has changed HOME.
var startEnv = os.Environ()

// dependOn lists every directory under path. go test cannot see what a child
// process reads, but it drops a cached result when a listing like this changes.
func dependOn(path string) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "testdata" {
			return filepath.SkipDir
		}
		return nil
	})
}
