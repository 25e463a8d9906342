package shadow

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// holdState notes the paths that must be links in the shadow even if nothing is
// there yet, so that state and its lock are only ever written in their real place.
// It reports whether one of them may still dangle when the engine evaluates.
func (t *Tree) holdState(dir tfconfig.Dir, use Use) (dangling bool, err error) {
	if use.State == nil || !use.Locks && !use.Writes {
		return false, nil
	}
	write := dir.Abs(use.State.Write)
	t.journal.State = write
	held := []string{dir.Abs(use.State.Read), write, lockInfoPath(write)}
	if use.Writes && use.State.Backup != "" {
		held = append(held, dir.Abs(use.State.Backup))
	}
	for _, path := range held {
		t.journal.Held[path] = true
		madeByLock := use.Locks && (path == write || path == lockInfoPath(write))
		dangling = dangling || !madeByLock && !exists(path)
	}
	// The engine would create their directory, with this mode.
	return dangling, os.MkdirAll(filepath.Dir(write), 0o755)
}

func (t *Tree) linkState() error {
	for path := range t.journal.Held {
		if !t.journal.Dirs[filepath.Dir(path)] {
			continue // its directory is a link already
		}
		if err := os.Symlink(path, t.Path(path)); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return nil
}

// lockInfoPath names the file that says who holds the lock. Another run must
// find it there, or its -lock-timeout gives up at once.
func lockInfoPath(state string) string {
	dir, name := filepath.Split(state)
	return filepath.Join(dir, "."+strings.TrimPrefix(name, ".")+".lock.info")
}

// finishUnlock completes what the engine did through links: on unlocking it
// removes the lock's information, and a state file that it made and left empty.
func (t *Tree) finishUnlock(state string) error {
	info := lockInfoPath(state)
	if exists(t.Path(info)) || !exists(info) {
		return nil
	}
	// If another run holds the lock by now, the files are its own.
	return tfconfig.WhenUnlocked(state, func(f *os.File) error {
		if stat, err := f.Stat(); err == nil && stat.Size() == 0 && !exists(t.Path(state)) {
			if err := os.Remove(state); err != nil {
				return err
			}
		}
		return os.RemoveAll(info)
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
