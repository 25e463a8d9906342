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
)

// An Engine is a tofu or terraform executable.
type Engine struct {
	// Path is absolute.
	Path string
	// mainPackage is empty unless Path is a Go program.
	mainPackage string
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
	info, err := buildinfo.ReadFile(path)
	if err == nil {
		return Engine{Path: path, mainPackage: info.Path}, info.Path != mainPackage
	}
	// The setup-opentofu and setup-terraform actions install a script that
	// turns exit code 2 into 0 and publishes stdout. The engine is beside it.
	if beside, ok := inspect(path + "-bin"); ok {
		return beside, true
	}
	return Engine{Path: path}, true
}

func depth() int {
	n, _ := strconv.Atoi(os.Getenv(depthVariable)) // unset is zero
	return n
}

// Environ returns the environment to start the engine with.
func (e Engine) Environ() []string {
	if e.mainPackage != "" {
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
