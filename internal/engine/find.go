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
	mainPackage    = "github.com/tapguard/tapguard/cmd/tf"
	chosenVariable = "TAPGUARD_ENGINE"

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
	// Shim is set if the file is not the engine itself, but a script or a version
	// manager that starts one. A shim can choose by directory, and can lose an exit code.
	Shim bool
	// file is Path with its links resolved.
	file string
}

// Find returns TAPGUARD_ENGINE, else tofu, else terraform on PATH. It passes
// over tf itself, under whatever name it is linked or copied.
func Find(env Env) (Engine, error) {
	if env.depth() >= maxDepth {
		return Engine{}, errors.New("the engine on PATH is a script that starts tf again; set TAPGUARD_ENGINE to the real tofu or terraform")
	}
	names := programs
	chosen := env.Get(chosenVariable)
	if chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		for _, path := range env.candidates(name) {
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

// candidates lists the places where a program may be. Relative entries of PATH
// are left out, as they could name a program from the checkout.
func (e Env) candidates(name string) []string {
	if strings.ContainsRune(name, filepath.Separator) {
		return []string{name}
	}
	var paths []string
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if filepath.IsAbs(dir) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// inspect reports whether path is a program other than tf.
func inspect(path string) (Engine, bool) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Engine{}, false
	}
	if _, err := exec.LookPath(path); err != nil {
		return Engine{}, false
	}
	file, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Engine{}, false
	}
	if build, err := buildinfo.ReadFile(path); err == nil && build.Path == mainPackage {
		return Engine{}, false
	}

	if IsWhole(file) {
		return Engine{Path: path, file: file}, true
	}
	// The setup-opentofu and setup-terraform actions install a script that
	// turns exit code 2 into 0 and publishes stdout. The engine is beside it.
	if beside, ok := inspect(path + "-bin"); ok {
		return beside, true
	}
	return Engine{Path: path, Shim: true, file: file}, true
}

// IsWhole reports whether a file is an engine itself, and not a shim.
func IsWhole(file string) bool {
	name := filepath.Base(file)
	named := strings.Contains(name, "tofu") || strings.Contains(name, "terraform")
	stat, err := os.Stat(file)
	return named && err == nil && stat.Size() >= leastSize
}

func (e Env) depth() int {
	n, _ := strconv.Atoi(e.Get(depthVariable)) // unset is zero
	return n
}

// Environ returns the environment to start the engine with, given tf's own.
func (e Engine) Environ(env Env) Env {
	if !e.Shim {
		return env
	}
	return env.With(depthVariable + "=" + strconv.Itoa(env.depth()+1))
}

// Exec replaces tf with the engine, and returns only if that fails. argv includes
// the name that tf was started by.
func (e Engine) Exec(argv []string, env Env) error {
	name, args := e.Path, argv[1:]
	// Completion is registered under the name that the engine is called by.
	if len(args) == 1 && strings.HasSuffix(args[0], "install-autocomplete") {
		name = argv[0]
	}
	err := syscall.Exec(e.Path, append([]string{name}, args...), e.Environ(env))
	return fmt.Errorf("starting %s: %w", e.Path, err)
}
