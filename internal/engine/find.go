// Package engine finds the real tofu or terraform and says what it can do.
package engine

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

const (
	mainPackage = "github.com/tapguard/tapguard/cmd/tf"

	// A script on PATH may start tf again. depthVariable counts how many times
	// in a row tf has started one, which ends such a loop.
	depthVariable = "TAPGUARD_DEPTH"
	maxDepth      = 16

	// Every supported engine is larger than this, and shims of their name are smaller.
	leastSize = 48 << 20
)

// An Engine is a tofu or terraform executable.
type Engine struct {
	// Path is absolute.
	Path string
	// file is Path without links.
	file string
	// whole is set if the file is the engine itself, and not a script or a
	// version manager's shim that starts one.
	whole bool
}

// Find returns TAPGUARD_ENGINE, else tofu, else terraform on PATH. It passes
// over tf itself, under whatever name it is linked or copied.
func Find() (Engine, error) {
	if depth() >= maxDepth {
		return Engine{}, errors.New("the engine on PATH is a script that starts tf again; set TAPGUARD_ENGINE to the real tofu or terraform")
	}
	names := []string{"tofu", "terraform"}
	chosen := os.Getenv("TAPGUARD_ENGINE")
	if chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		for _, path := range candidates(name) {
			if e, ok := inspect(path); ok {
				return e, nil
			}
		}
	}
	if chosen != "" {
		return Engine{}, fmt.Errorf("no engine found: TAPGUARD_ENGINE is %q, which is missing, not executable or tf itself", chosen)
	}
	return Engine{}, errors.New("no engine found: install OpenTofu or Terraform on PATH, or set TAPGUARD_ENGINE to one")
}

func candidates(name string) []string {
	if strings.ContainsRune(name, filepath.Separator) {
		return []string{name}
	}
	var paths []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) { // as exec.LookPath, never the checkout's own programs
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func inspect(path string) (Engine, bool) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Engine{}, false
	}
	if _, err := exec.LookPath(path); err != nil {
		return Engine{}, false
	}
	file, linkErr := filepath.EvalSymlinks(path)
	stat, statErr := os.Stat(path)
	if linkErr != nil || statErr != nil {
		return Engine{}, false
	}
	if build, err := buildinfo.ReadFile(path); err == nil && build.Path == mainPackage {
		return Engine{}, false
	}
	name := filepath.Base(file)
	e := Engine{Path: path, file: file}
	if e.whole = stat.Size() >= leastSize && (strings.Contains(name, "tofu") || strings.Contains(name, "terraform")); e.whole {
		return e, true
	}
	// The setup-opentofu and setup-terraform actions install a script that
	// turns exit code 2 into 0 and publishes stdout. The engine is beside it.
	if beside, ok := inspect(path + "-bin"); ok {
		return beside, true
	}
	return e, true
}

func depth() int {
	n, _ := strconv.Atoi(os.Getenv(depthVariable)) // unset is zero
	return n
}

// Environ returns the environment to start the engine with.
func (e Engine) Environ() []string {
	if e.whole {
		return os.Environ()
	}
	return With(os.Environ(), depthVariable+"="+strconv.Itoa(depth()+1))
}

// Exec replaces tf with the engine, and returns only if that fails.
func (e Engine) Exec(argv []string) error {
	name := e.Path
	// Completion is registered under the name that the engine is called by.
	if len(argv) == 1 && strings.HasSuffix(argv[0], "install-autocomplete") {
		name = os.Args[0]
	}
	err := syscall.Exec(e.Path, append([]string{name}, argv...), e.Environ())
	return fmt.Errorf("starting %s: %w", e.Path, err)
}
