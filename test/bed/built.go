package bed

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// Built returns the path of the archive that Zarf made of the package whose sources are in dir.
//
// Zarf's builder takes many minutes to compile, so its archives are kept in testdata/built, under
// name and a digest of the sources. After the sources have changed, the UDS CLI that
// TAPGUARD_TEST_UDS names builds the package again, and the new archive replaces the old one.
func Built(dir, name string) (string, error) {
	digest, err := digestOf(os.DirFS(dir))
	if err != nil {
		return "", err
	}
	archive := Data("built", name+"."+digest+".tar.zst")
	if _, err := os.Stat(archive); err == nil {
		return archive, nil
	}
	uds := os.Getenv("TAPGUARD_TEST_UDS")
	if uds == "" {
		return "", fmt.Errorf("bed: the sources of package %s have changed; set TAPGUARD_TEST_UDS to a UDS CLI, which then builds it", name)
	}

	data, err := createPackage(uds, dir)
	if err != nil {
		return "", err
	}
	outdated, _ := filepath.Glob(Data("built", name+".*.tar.zst"))
	for _, old := range outdated {
		err = errors.Join(err, os.Remove(old))
	}
	return archive, errors.Join(err, os.MkdirAll(filepath.Dir(archive), 0o750), os.WriteFile(archive, data, 0o600))
}

func digestOf(sources fs.FS) (string, error) {
	digest := sha256.New()
	err := fs.WalkDir(sources, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(sources, path)
		fmt.Fprintf(digest, "%q %x\n", path, sha256.Sum256(text))
		return err
	})
	return fmt.Sprintf("%.6x", digest.Sum(nil)), err
}

func createPackage(uds, dir string) ([]byte, error) {
	home, err := os.MkdirTemp("", "tapguard-zarf-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(home) }()

	// Zarf writes into a chart's directory as it packs it.
	sources := filepath.Join(home, "sources")
	if err := os.CopyFS(sources, os.DirFS(dir)); err != nil {
		return nil, err
	}
	cmd := exec.Command(uds, "zarf", "package", "create", ".", "--confirm", "--skip-sbom", "--architecture=amd64", "--output="+home)
	cmd.Dir, cmd.Env = sources, Env(home)
	out, err := cmd.CombinedOutput()
	archives, _ := filepath.Glob(filepath.Join(home, "*.tar.zst"))
	if err != nil || len(archives) != 1 {
		return nil, fmt.Errorf("bed: Zarf did not build %s:\n%s", dir, out)
	}
	return os.ReadFile(archives[0])
}
