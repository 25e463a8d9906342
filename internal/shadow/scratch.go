package shadow

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

const scratchPrefix = "tapguard-run-"

// A Scratch is a directory of mode 0700, locked while its run is alive.
type Scratch struct {
	// Path is absolute and free of symbolic links.
	Path string
	// Lock holds the directory. It stays held by any process that inherits it.
	Lock *os.File
}

// NewScratch makes a directory for a run in workdir, which may be relative.
func NewScratch(workdir string) (*Scratch, error) {
	base, err := scratchBase(workdir)
	if err != nil {
		return nil, err
	}
	path, err := os.MkdirTemp(base, scratchPrefix)
	if err != nil {
		return nil, fmt.Errorf("making a private directory (TMPDIR chooses where): %w", err)
	}
	return hold(path, syscall.LOCK_EX)
}

// Abandoned returns, locked, this user's directories whose runs have died, from
// the place where a run in workdir makes its own.
func Abandoned(workdir string) []*Scratch {
	base, err := scratchBase(workdir)
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(base) // a TMPDIR that cannot be listed cannot be swept
	var dirs []*Scratch
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), scratchPrefix) || !ownPrivateDir(entry) {
			continue
		}
		path := filepath.Join(base, entry.Name())
		// An empty one may be about to be locked, and holds no secret.
		if inside, _ := os.ReadDir(path); len(inside) == 0 {
			continue
		}
		if dir, err := hold(path, syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Join returns the path of name inside the directory.
func (d *Scratch) Join(name string) string { return filepath.Join(d.Path, name) }

// Remove deletes the directory and all that it holds, but for the entry named
// except, and releases it.
func (d *Scratch) Remove(except string) error {
	defer d.Lock.Close() //nolint:errcheck // opened to be locked
	if except == "" {
		return os.RemoveAll(d.Path)
	}
	entries, err := os.ReadDir(d.Path)
	for _, entry := range entries {
		if entry.Name() != except {
			err = errors.Join(err, os.RemoveAll(d.Join(entry.Name())))
		}
	}
	return err
}

func hold(path string, how int) (*Scratch, error) {
	lock, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), how); err != nil {
		return nil, errors.Join(fmt.Errorf("locking %s: %w", path, err), lock.Close())
	}
	return &Scratch{Path: path, Lock: lock}, nil
}

func ownPrivateDir(entry os.DirEntry) bool {
	info, err := entry.Info()
	if err != nil || !info.IsDir() || info.Mode().Perm() != 0o700 {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

// scratchBase returns TMPDIR, unless that lies in the working directory. There a
// provider that packs or searches the directory would take in the private plan,
// and follow the shadow's links without end.
func scratchBase(workdir string) (string, error) {
	temp, err := physical(os.TempDir())
	if err != nil {
		return "", fmt.Errorf("finding the temporary directory (TMPDIR): %w", err)
	}
	workdir, err = physical(workdir)
	if err != nil || !within(temp, workdir) {
		return temp, nil //nolint:nilerr // a directory that is not there is reported where it is opened
	}
	for _, usual := range []string{"/tmp", "/var/tmp"} {
		other, err := physical(usual)
		if err == nil && !within(other, workdir) && unix.Access(other, unix.W_OK) == nil {
			return other, nil
		}
	}
	return temp, nil
}

func physical(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(abs)
	return tfconfig.RealCase(resolved), err
}
