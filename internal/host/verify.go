package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	goversions "github.com/apparentlymart/go-versions/versions"
	"golang.org/x/mod/sumdb/dirhash"
	"golang.org/x/sys/unix"

	"github.com/tapguard/tapguard/internal/cache"
)

// An installation is a provider's package in the data directory.
type installation struct {
	executable string
	checksum   string // of the whole package, as in the lock file
}

// verify makes the checks that the engine skips for a provider that it is handed.
func (h *Host) verify(address string) (installation, error) {
	version := h.Selection.Locked[address]
	if version == nil {
		return installation{}, fmt.Errorf("it is not in the lock file: %w", ErrEngineRefuses)
	}
	if err := h.checkConstraints(address, *version); err != nil {
		return installation{}, err
	}
	release := h.Dir.Data("providers", address, *version)
	if _, err := os.Stat(release); errors.Is(err, fs.ErrNotExist) {
		return installation{}, fmt.Errorf("it is not installed: %w", ErrEngineRefuses)
	}
	dir := filepath.Join(release, runtime.GOOS+"_"+runtime.GOARCH)
	executable, err := findExecutable(dir, filepath.Base(address))
	if err != nil {
		return installation{}, err
	}
	checksum, err := checksumOf(dir)
	if err != nil {
		return installation{}, err
	}
	if locked := h.Selection.Hashes[address]; len(locked) > 0 && !slices.Contains(locked, checksum) {
		return installation{}, fmt.Errorf("it matches no checksum in the lock file: %w", ErrEngineRefuses)
	}
	return installation{executable, checksum}, nil
}

// checkConstraints holds the locked version to what each module asks for. A source
// that names no locked provider may be another spelling of this one, and counts too.
func (h *Host) checkConstraints(address, locked string) error {
	version, err := goversions.ParseVersion(locked)
	if err != nil {
		return fmt.Errorf("its version in the lock file cannot be read: %w", ErrEngineRefuses)
	}
	for _, required := range h.Requirements {
		named := h.Selection.Address(required.Source)
		_, isLocked := h.Selection.Locked[named]
		mayBeThis := named == address || !isLocked && filepath.Base(named) == filepath.Base(address)
		if !mayBeThis || required.Versions == "" {
			continue
		}
		allowed, err := goversions.MeetingConstraintsStringRuby(required.Versions)
		if err != nil {
			return fmt.Errorf("tf cannot read the version constraint %q", required.Versions)
		}
		if !allowed.Has(version) {
			return fmt.Errorf("version %s does not meet %q: %w", locked, required.Versions, ErrEngineRefuses)
		}
	}
	return nil
}

// findExecutable picks the file that the engine would: the first that is named
// after the provider's type, with or without a version or an extension.
func findExecutable(dir, providerType string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		rest, named := strings.CutPrefix(entry.Name(), "terraform-provider-"+providerType)
		if named && !entry.IsDir() && (rest == "" || rest[0] == '_' || rest[0] == '.') {
			return filepath.Join(dir, entry.Name()), nil
		}
	}
	return "", fmt.Errorf("%s holds no executable: %w", dir, ErrEngineRefuses)
}

// checksumOf returns the "h1:" hash of a package. It is remembered for as long
// as the package has the same files, with the same fingerprints.
func checksumOf(dir string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir) // into a plugin cache or a mirror
	if err != nil {
		return "", err
	}
	key, settled, err := packageKey(dir)
	if err != nil {
		return "", err
	}
	if checksum, ok := cache.Get(key); ok {
		return string(checksum), nil
	}

	checksum, err := dirhash.HashDir(dir, "", dirhash.Hash1)
	if err != nil {
		return "", err
	}
	after, _, err := packageKey(dir)
	if err == nil && settled && after == key {
		cache.Put(key, []byte(checksum))
	}
	return checksum, nil
}

// packageKey names the present state of a package's files. settled is false if
// one of them could yet change without that showing.
func packageKey(dir string) (key cache.Key, settled bool, err error) {
	now := time.Now()
	names, err := dirhash.DirFiles(dir, "")
	if err != nil {
		return key, false, err
	}
	parts := []string{"provider checksum 1"}
	settled = true
	for _, name := range names {
		var status unix.Stat_t
		if err := unix.Stat(filepath.Join(dir, name), &status); err != nil {
			return key, false, fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
		}
		fingerprint := cache.FingerprintOf(&status)
		parts = append(parts, name, fmt.Sprint(fingerprint))
		settled = settled && fingerprint.Settled(now)
	}
	return cache.NewKey(parts...), settled, nil
}
