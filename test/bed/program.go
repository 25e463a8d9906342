package bed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/hashicorp/go-version"
	"github.com/rogpeppe/go-internal/lockedfile"
)

type program struct {
	file    string   // the executable's name
	pkg     string   // its conda-forge package
	pinned  string   // the version to install
	accepts string   // the versions that will do when found on PATH
	ask     []string // arguments that make it print its version
}

var programs = map[string]program{
	"tofu":             {"tofu", "opentofu", "1.11.5", ">= 1.11", []string{"version"}},
	"terraform":        {"terraform", "terraform", "1.15.5", ">= 1.15", []string{"version"}},
	"tofu-oldest":      {"tofu", "opentofu", "1.9.1", "~> 1.9.0", []string{"version"}},
	"terraform-oldest": {"terraform", "terraform", "1.5.7", "~> 1.5.0", []string{"version"}},
	"etcd":             {"etcd", "etcd", "3.4.16", ">= 3.4.10", []string{"--version"}},
	"kube-apiserver":   {"kube-apiserver", "kubernetes-server", "1.34.3", ">= 1.33", []string{"--version"}},
	"kubectl":          {"kubectl", "kubernetes-client", "1.34.3", ">= 1.33", []string{"version", "--client"}},
	"helm":             {"helm", "kubernetes-helm", "4.2.0", ">= 4.0", []string{"version", "--short"}},
	"terragrunt":       {"terragrunt", "terragrunt", "1.0.6", ">= 1.0", []string{"--version"}},
	"actionlint":       {"actionlint", "actionlint", "1.7.12", ">= 1.7", []string{"-version"}},
	"golangci-lint":    {"golangci-lint", "golangci-lint", "2.12.2", "~> 2.12.0", []string{"version"}},
	"jq":               {"jq", "jq", "1.8.2", ">= 1.6", []string{"--version"}},
	"zstd":             {"zstd", "zstd", "1.5.7", ">= 1.4", []string{"--version"}},
}

// Program returns the absolute path of tofu, terraform, tofu-oldest,
// terraform-oldest, etcd, kube-apiserver, kubectl, helm, terragrunt, actionlint,
// golangci-lint, jq or zstd. It takes the first of a suitable version on PATH,
// and else installs a pinned version from conda-forge with micromamba. Any
// number of goroutines and processes may call it at once.
func Program(name string) (string, error) {
	p, ok := programs[name]
	if !ok {
		return "", fmt.Errorf("bed: unknown program %q", name)
	}
	if os.Getenv("TAPGUARD_TEST_QUICK") != "" {
		return "", fmt.Errorf("bed: this test needs %s, so start its name with TestLive to keep it out of make quick", name)
	}
	return once(name, func() (string, error) {
		if path, ok := p.onPath(); ok {
			return path, nil
		}
		return p.install(Path(".tools"))
	})
}

var results sync.Map // key → func() (string, error)

// once remembers what f returned the first time that it was called for key.
func once(key string, f func() (string, error)) (string, error) {
	result, _ := results.LoadOrStore(key, sync.OnceValues(f))
	return result.(func() (string, error))()
}

var versionPattern = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)

func (p program) onPath() (string, bool) {
	accepted := version.MustConstraints(version.NewConstraint(p.accepts))
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		cmd := exec.Command(filepath.Join(dir, p.file), p.ask...)
		cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1", "KUBECONFIG="+os.DevNull)
		out, err := cmd.Output()
		if err != nil {
			continue
		}
		if v, err := version.NewVersion(versionPattern.FindString(string(out))); err == nil && accepted.Check(v) {
			return cmd.Path, true
		}
	}
	return "", false
}

func (p program) install(tools string) (string, error) {
	prefix := filepath.Join(tools, p.pkg+"-"+p.pinned)
	path := filepath.Join(prefix, "bin", p.file)
	// Written last, so that an interrupted installation is done again.
	done := filepath.Join(prefix, ".installed")
	if _, err := os.Stat(done); err == nil {
		return path, nil
	}
	micromamba, err := exec.LookPath("micromamba")
	if err != nil {
		return "", fmt.Errorf("bed: put %s (%s) on PATH, or install micromamba, which then fetches %s %s from conda-forge",
			p.file, p.accepts, p.pkg, p.pinned)
	}
	unlock, err := lock(filepath.Join(tools, "install.lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := os.Stat(done); err == nil {
		return path, nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "bed: installing %s %s from conda-forge\n", p.pkg, p.pinned)
	cmd := exec.Command(micromamba, "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "-c", "conda-forge", p.pkg+"=="+p.pinned)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("bed: installing %s %s: %w\n%s", p.pkg, p.pinned, err, out)
	}
	return path, os.WriteFile(done, nil, 0o600)
}

// lock excludes other processes, such as the other packages of one go test.
func lock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(path).Lock()
}
