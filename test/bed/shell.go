package bed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// Versions is a versions.tf that requires the UDS provider.
const Versions = `terraform {
  required_providers {
    uds = { source = "defenseunicorns/uds" }
  }
}
`

// A Shell is a temporary directory, and a hermetic environment in which tf,
// tofu and kubectl are on PATH and a cluster and a registry are running.
type Shell struct {
	Dir      string // also HOME
	Env      []string
	Cluster  *Cluster
	Registry *Registry
}

// NewShell installs, builds and starts everything, all at once. mirror is
// Mirror or MirrorBinary.
func NewShell(ctx context.Context, mirror func(dir string) (string, error)) (*Shell, error) {
	dir, err := os.MkdirTemp("", "tapguard-")
	if err != nil {
		return nil, err
	}
	s := &Shell{Dir: dir}
	bin := filepath.Join(dir, "bin")
	var config string
	var g errgroup.Group
	g.Go(func() (err error) { s.Cluster, err = StartCluster(ctx); return err })
	g.Go(func() (err error) { s.Registry, err = StartRegistry(ctx, ""); return err })
	g.Go(func() error { return Link(bin, "tofu", "kubectl") })
	g.Go(func() (err error) {
		// In turn: two builds would each compile the packages that they share.
		err = Link(bin, "tf")
		if err == nil {
			config, err = mirror(dir)
		}
		return err
	})
	if err := g.Wait(); err != nil {
		s.Close()
		return nil, err
	}
	s.Env = append(Env(dir), "PATH="+bin+":"+os.Getenv("PATH"), "KUBECONFIG="+s.Cluster.Kubeconfig, "TF_CLI_CONFIG_FILE="+config,
		"UDS_DEFAULT_ARCHITECTURE=amd64", "UDS_INSECURE_FORCE_HTTP=true")
	return s, nil
}

// Close stops the servers and removes the directory.
func (s *Shell) Close() {
	if s.Cluster != nil {
		s.Cluster.Close()
	}
	if s.Registry != nil {
		s.Registry.Close()
	}
	_ = os.RemoveAll(s.Dir)
}

// Write writes files, by their names, into the subdirectory dir.
func (s *Shell) Write(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(s.Dir, dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// Command returns a command that runs script in the subdirectory dir.
func (s *Shell) Command(ctx context.Context, dir, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-ec", script)
	cmd.Dir, cmd.Env = filepath.Join(s.Dir, dir), s.Env
	return cmd
}

// Run runs script in the subdirectory dir. Only an error shows its output.
func (s *Shell) Run(ctx context.Context, dir, script string) error {
	if out, err := s.Command(ctx, dir, script).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, out)
	}
	return nil
}

// Link puts links to programs, each tf or one that Program knows, into dir.
func Link(dir string, programs ...string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	for _, name := range programs {
		find := func() (string, error) { return Program(name) }
		if name == "tf" {
			find = TF
		}
		path, err := find()
		if err != nil {
			return err
		}
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil && !os.IsExist(err) {
			return err
		}
	}
	return nil
}
