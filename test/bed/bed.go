// Package bed provides the real parts that tapguard is tested against: the
// engines and other programs, a Kubernetes API server, an OCI registry, Zarf
// packages and a UDS provider. Servers listen on loopback only.
//
// It does not depend on package testing, so the demo and the benchmarks use it
// too. Everything that it installs or builds goes into the ignored .tools
// directory at the top of the repository.
package bed

import (
	"os"
	"path/filepath"
)

// root is found before any test can change the working directory.
var root = findRoot()

func findRoot() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return start
}

// Path joins elem to the top of the repository.
func Path(elem ...string) string {
	return filepath.Join(root, filepath.Join(elem...))
}

// Data joins elem to the shared test data, which testdata/README.md describes.
func Data(elem ...string) string {
	return Path("test", "bed", "testdata", filepath.Join(elem...))
}

// Package returns the path of the amd64 archive of a test package.
func Package(name, version string) string {
	return Data("packages", "zarf-package-"+name+"-amd64-"+version+".tar.zst")
}

// Env returns an environment that shares nothing with the caller's but PATH
// and TMPDIR: no cluster, credentials, engine settings or CI variables. home
// should be an empty directory. To change a value, append it; the last wins.
func Env(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"TMPDIR=" + os.TempDir(),
		"HOME=" + home,
		"KUBECONFIG=" + filepath.Join(home, "kubeconfig"),
		"TF_CLI_CONFIG_FILE=" + os.DevNull,
		"CHECKPOINT_DISABLE=1",
	}
}

// LazyGC is a setting for the programs that tests start, which are all written in Go.
// It takes a third off the processor time of an engine's command. Benchmarks go without it.
const LazyGC = "GOGC=400"
