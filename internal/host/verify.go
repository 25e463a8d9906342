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
	"github.com/apparentlymart/go-versions/versions/constraints"
	"golang.org/x/mod/sumdb/dirhash"
	"golang.org/x/sys/unix"

	"github.com/tapguard/tapguard/internal/cache"
)

// platform is the name of a package's directory, below that of its release.
const platform = runtime.GOOS + "_" + runtime.GOARCH

// executablePrefix starts the name of every provider's executable.
const executablePrefix = "terraform-provider-"

// An installation is a provider's package in the data directory.
type installation struct {
	executable string
	checksum   string // of the whole package, as in the lock file
}

// An unfitError is about a provider that is installed, and that the engine is expected to refuse.
type unfitError struct {
	installation
	reason string
}

func (e *unfitError) Error() string { return e.reason }

func (e *unfitError) Unwrap() error { return ErrEngineRefuses }

// verify makes the checks that the engine skips for a provider that it is handed.
func (h *Host) verify(address string) (installation, error) {
	version := h.Selection.Locked[address]
	if version == nil {
		return installation{}, fmt.Errorf("it is not in the lock file: %w", ErrEngineRefuses)
	}
	installed, err := h.find(address, *version)
	if err != nil {
		return installation{}, err
	}
	if locked := h.Selection.Hashes[address]; len(locked) > 0 && !slices.Contains(locked, installed.checksum) {
		return installation{}, &unfitError{installed, "it matches no checksum in the lock file"}
	}
	if h.AnyVersion {
		return installed, nil
	}
	asked := h.constraintsOn(address)
	met, err := meets(*version, asked)
	if err != nil {
		return installation{}, err
	}
	if !met {
		return installation{}, &unfitError{installed, fmt.Sprintf("version %s does not meet %q", *version, strings.Join(asked, ", "))}
	}
	return installed, nil
}

func (h *Host) find(address, version string) (installation, error) {
	release := h.Dir.Data("providers", address, version)
	if _, err := os.Stat(release); errors.Is(err, fs.ErrNotExist) {
		if h.Wrapped { // which may give the engine another TF_DATA_DIR
			return installation{}, fmt.Errorf("it is not installed in %s", h.Dir.Data())
		}
		return installation{}, fmt.Errorf("it is not installed: %w", ErrEngineRefuses)
	}
	dir := filepath.Join(release, platform)
	executable, err := findExecutable(dir, filepath.Base(address))
	if err != nil {
		return installation{}, err
	}
	checksum, err := checksumOf(dir)
	return installation{executable, checksum}, err
}

// constraintsOn returns what each module asks of a provider's version. A source that
// names no locked provider may be another spelling of this one, and counts too.
func (h *Host) constraintsOn(address string) []string {
	var asked []string
	for _, required := range h.Requirements {
		named := h.Selection.Address(required.Source)
		_, isLocked := h.Selection.Locked[named]
		mayBeThis := named == address || !isLocked && filepath.Base(named) == filepath.Base(address)
		if mayBeThis && required.Versions != "" {
			asked = append(asked, required.Versions)
		}
	}
	return asked
}

// meets joins the constraints before it tests them, as the engine does. A pre-release
// fails ">= 2.0" alone, but passes once another module has named it exactly.
func meets(locked string, asked []string) (bool, error) {
	version, err := goversions.ParseVersion(locked)
	if err != nil {
		return false, fmt.Errorf("its version in the lock file cannot be read: %w", ErrEngineRefuses)
	}
	var joined constraints.IntersectionSpec
	for _, text := range asked {
		spec, err := constraints.ParseRubyStyleMulti(text)
		if err != nil {
			return false, fmt.Errorf("tf cannot read the version constraint %q", text)
		}
		joined = append(joined, spec...)
	}
	return len(joined) == 0 || goversions.MeetingConstraints(joined).Has(version), nil
}

// findExecutable picks the file that the engine would: the first that is named
// after the provider's type, with or without a version or an extension.
func findExecutable(dir, providerType string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		rest, named := strings.CutPrefix(entry.Name(), executablePrefix+providerType)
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
