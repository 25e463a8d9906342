package tfconfig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapguard/tapguard/internal/engine"
)

// A Dir is the directory that the engine works in, after any -chdir, as it was
// when the run began.
type Dir struct {
	// Path is absolute, free of symbolic links, and in its real case.
	Path string
	// Logical is the same directory as the engine's abspath() spells it, which
	// is through the links by which the user's shell got there.
	Logical string
	// Env is the environment in which the directory is read.
	Env engine.Env

	Workspace string
	Backend   Backend
}

// OpenDir resolves chdir, which may be empty, against the current directory.
func OpenDir(chdir string, env engine.Env) (Dir, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return Dir{}, err
	}
	path, err := filepath.EvalSymlinks(resolve(cwd, chdir))
	if err != nil {
		return Dir{}, fmt.Errorf("handling -chdir: %w", err)
	}
	path = RealCase(path)
	dir := Dir{Path: path, Logical: path, Env: env}
	if pwd := env.Get("PWD"); filepath.IsAbs(pwd) {
		if resolved, err := filepath.EvalSymlinks(pwd); err == nil && RealCase(resolved) == path {
			dir.Logical = pwd
		}
	}
	dir.Workspace = dir.SelectedWorkspace()
	dir.Backend = dir.readBackend()
	return dir, nil
}

// Abs resolves a path as the engine does.
func (d Dir) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(d.Path, path)
}

// Data returns the absolute path of elem in the data directory.
func (d Dir) Data(elem ...string) string {
	return filepath.Join(d.Abs(cmp.Or(d.Env.Get("TF_DATA_DIR"), ".terraform")), filepath.Join(elem...))
}

// LockFile returns the path of the dependency lock file.
func (d Dir) LockFile() string { return d.Abs(".terraform.lock.hcl") }

// SelectedWorkspace returns the workspace that an engine would use if it were started now.
func (d Dir) SelectedWorkspace() string {
	selected, _ := os.ReadFile(d.Data("environment")) // the engine, too, takes any failure for "default"
	return cmp.Or(d.Env.Get("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
}

// A Backend is what "init" recorded about where state lives.
type Backend struct {
	Type   string `json:"type"`
	Config struct {
		Path         string `json:"path"`
		WorkspaceDir string `json:"workspace_dir"`
	} `json:"config"`
}

// readBackend returns the initialised backend, which is "local" if there is none.
// A record that cannot be read stops the engine before it touches state.
func (d Dir) readBackend() Backend {
	var record struct {
		Backend Backend `json:"backend"`
	}
	data, _ := os.ReadFile(d.Data("terraform.tfstate"))
	_ = json.Unmarshal(data, &record)
	record.Backend.Type = cmp.Or(record.Backend.Type, "local")
	return record.Backend
}
