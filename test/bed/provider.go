package bed

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// RealProvider reports whether TAPGUARD_TEST_PROVIDER names a binary to use in
// place of the stand-in.
func RealProvider() bool { return os.Getenv("TAPGUARD_TEST_PROVIDER") != "" }

// Provider returns the absolute path of the UDS provider under test: the binary
// that TAPGUARD_TEST_PROVIDER names, or else the stand-in, built like TF.
func Provider() (string, error) {
	if !RealProvider() {
		return build("terraform-provider-uds", "./test/standin", "test/standin", "test/bed/kube")
	}
	path := os.Getenv("TAPGUARD_TEST_PROVIDER")
	if !filepath.IsAbs(path) {
		path = Path(path) // each test package runs in a directory of its own
	}
	if _, err := exec.LookPath(path); err != nil {
		return "", fmt.Errorf("bed: TAPGUARD_TEST_PROVIDER: %w", err)
	}
	return path, nil
}

// Mirror makes a filesystem mirror in dir from which both engines install
// Provider as defenseunicorns/uds, at 0.4.0 or 0.5.0, and nothing from the
// network. It returns the file to set TF_CLI_CONFIG_FILE to.
//
// An engine hashes each provider in each command, so the mirror holds a short
// script that runs the binary.
func Mirror(dir string) (string, error) {
	provider, err := Provider()
	if err != nil {
		return "", err
	}
	script := "#!/bin/sh\nexec '" + strings.ReplaceAll(provider, "'", `'\''`) + "' \"$@\"\n"
	return mirror(dir, func(path string) error { return os.WriteFile(path, []byte(script), 0o700) })
}

// MirrorBinary is like Mirror, but the engines hash the whole binary, as they
// do for users. Benchmarks need that cost.
func MirrorBinary(dir string) (string, error) {
	provider, err := Provider()
	if err != nil {
		return "", err
	}
	return mirror(dir, func(path string) error { return os.Symlink(provider, path) })
}

// MirrorLauncher is MirrorWithZarf for the provider's own version of Zarf. tf then
// knows which provider it has, and the engines are still spared the hashing.
func MirrorLauncher(dir string) (string, error) {
	version, err := ProviderZarf()
	if err != nil {
		return "", err
	}
	return MirrorWithZarf(dir, version)
}

// ProviderZarf returns the version of Zarf that Provider was built with.
func ProviderZarf() (string, error) {
	provider, err := Provider()
	if err != nil {
		return "", err
	}
	info, err := buildinfo.ReadFile(provider)
	if err != nil {
		return "", err
	}
	for _, module := range info.Deps {
		if module.Path == zarfModule {
			return module.Version, nil
		}
	}
	return "", fmt.Errorf("bed: %s holds no Zarf", provider)
}

const zarfModule = "github.com/zarf-dev/zarf"

// MirrorWithZarf is like Mirror, but holds a small Go program that runs the provider,
// and whose build information names the given version of Zarf.
func MirrorWithZarf(dir, version string) (string, error) {
	provider, err := Provider()
	if err != nil {
		return "", err
	}
	module := filepath.Join(dir, "launcher")
	if err := os.MkdirAll(filepath.Join(module, "zarf"), 0o750); err != nil {
		return "", err
	}
	for name, text := range map[string]string{
		"go.mod":       fmt.Sprintf("module launcher\ngo 1.24\nrequire %s %s\nreplace %[1]s => ./zarf\n", zarfModule, version),
		"main.go":      fmt.Sprintf(`package main; import ("os"; "syscall"; _ %q); func main() { panic(syscall.Exec(%q, os.Args, os.Environ())) }`, zarfModule, provider),
		"zarf/go.mod":  "module " + zarfModule,
		"zarf/zarf.go": "package zarf",
	} {
		if err := os.WriteFile(filepath.Join(module, name), []byte(text), 0o600); err != nil {
			return "", err
		}
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-o", "launcher")
	build.Dir = module
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("bed: building the launcher: %w: %s", err, out)
	}
	return mirror(dir, func(path string) error { return os.Link(filepath.Join(module, "launcher"), path) })
}

func mirror(dir string, place func(path string) error) (string, error) {
	providers := filepath.Join(dir, "providers")
	// The last host stands for a private registry.
	for _, host := range []string{"registry.opentofu.org", "registry.terraform.io", "registry.example.com"} {
		for _, version := range []string{"0.4.0", "0.5.0"} {
			platform := filepath.Join(providers, host, "defenseunicorns", "uds", version, runtime.GOOS+"_"+runtime.GOARCH)
			if err := os.MkdirAll(platform, 0o750); err != nil {
				return "", err
			}
			if err := place(filepath.Join(platform, "terraform-provider-uds_v"+version)); err != nil {
				return "", err
			}
		}
	}
	config := filepath.Join(dir, "cli.tfrc")
	text := fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", providers)
	return config, os.WriteFile(config, text, 0o600)
}
