package dropin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tapguard/tapguard/test/bed"
)

var (
	currentEngines = []string{"tofu", "terraform"}
	allEngines     = []string{"tofu", "terraform", "tofu-oldest", "terraform-oldest"}
)

const rule = `resource "terraform_data" {
  name_match   = ["patched"]
  module_match = ["**"]
  replace {
    path  = "/input"
    value = "by rule"
  }
}
`

const patchedResource = `resource "terraform_data" "patched" {
  input = "unpatched"
}
`

const shellProvider = `terraform {
  required_providers {
    shell = { source = "tapguard/shell" }
  }
}
`

// A site is a user's machine: a directory to work in, a home, a temporary
// directory, and a mirror that holds the shell provider.
type site struct {
	*testing.T
	root, work, tmp string
	tf, engine      string
	env             []string
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newSite(t *testing.T, engine string) *site {
	t.Helper()
	// Not t.TempDir, whose long names would overflow a provider's socket path.
	root := must(filepath.EvalSymlinks(must(os.MkdirTemp("", "dropin"))(t)))(t) //nolint:usetesting // see above
	t.Cleanup(func() {
		_ = exec.Command("chmod", "-R", "u+w", root).Run()
		_ = os.RemoveAll(root)
	})
	s := &site{
		T: t, root: root, work: filepath.Join(root, "work"), tmp: filepath.Join(root, "tmp"),
		tf: must(bed.TF())(t), engine: must(bed.Program(engine))(t),
	}
	for _, dir := range []string{"work", "tmp", "home", "bin"} {
		s.check(os.Mkdir(filepath.Join(root, dir), 0o755))
	}
	s.write("../cli.tfrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", root+"/mirror"))
	s.publish("registry.opentofu.org", "1.0.0")
	s.publish("registry.terraform.io", "1.0.0")
	s.env = append(bed.Env(root+"/home"), "TMPDIR="+s.tmp, "TAPGUARD_ENGINE="+s.engine, "TF_CLI_CONFIG_FILE="+root+"/cli.tfrc", bed.LazyGC)
	return s
}

func forEngines(t *testing.T, engines []string, test func(*site)) {
	t.Helper()
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			test(newSite(t, engine))
		})
	}
}

// publish puts a version of the shell provider into the mirror, and returns its directory.
func (s *site) publish(host, version string) string {
	dir := filepath.Join("../mirror", host, "tapguard/shell", version, runtime.GOOS+"_"+runtime.GOARCH)
	s.script(dir+"/terraform-provider-shell", fmt.Sprintf("exec '%s'", must(os.Executable())(s.T)))
	return s.path(dir)
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.work, name) }

func (s *site) write(name, text string) {
	s.Helper()
	s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	s.check(os.WriteFile(s.path(name), []byte(text), 0o644))
}

func (s *site) script(name, text string) {
	s.write(name, "#!/bin/sh\n"+text+"\n")
	s.check(os.Chmod(s.path(name), 0o755))
}

func (s *site) read(name string) string { return string(must(os.ReadFile(s.path(name)))(s.T)) }

func (s *site) exists(name string) bool {
	_, err := os.Lstat(s.path(name))
	return err == nil
}

// patience is far more than any command needs. One that hangs then fails its own
// test, with its output, and not the whole package at go test's timeout.
const patience = 5 * time.Minute

// command returns a command that leads a process group, which ends with the test.
func (s *site) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	s.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.work, slices.Concat(s.env, []string{"PWD=" + s.work})
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Minute
	return cmd
}

// run expects an exit code, and returns stdout and stderr.
func (s *site) run(want int, program string, args ...string) (string, string) {
	s.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if got := s.exitCode(cmd.Run()); got != want {
		s.Fatalf("%s %q: exit code %d, want %d\n%s%s", filepath.Base(program), args, got, want, &stdout, &stderr)
	}
	return stdout.String(), stderr.String()
}

func (s *site) exitCode(err error) int {
	s.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	s.check(err)
	return 0
}

func (s *site) contains(text string, wants ...string) {
	s.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			s.Errorf("no %q in:\n%s", want, text)
		}
	}
}

// privateDirs lists what tf has in the temporary directory.
func (s *site) privateDirs() []string {
	return must(filepath.Glob(filepath.Join(s.tmp, "tapguard*")))(s.T)
}
