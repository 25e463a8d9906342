package shadow

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tapguard/tapguard/internal/workdir"
)

// prepareState returns the paths that must be links in the shadow even if
// nothing is there yet, so that state and its lock are only ever written in
// their real place. The engine would create their directory, so it is made now.
func prepareState(dir workdir.Dir, state workdir.State) ([]string, error) {
	write := dir.Abs(state.Write)
	links := []string{dir.Abs(state.Read), write, lockInfoPath(write)}
	if state.Backup != "" {
		links = append(links, dir.Abs(state.Backup))
	}
	return links, os.MkdirAll(filepath.Dir(write), 0o755) //nolint:gosec // the engine's mode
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
	f, err := os.OpenFile(state, os.O_RDWR, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // opened to be locked
	if syscall.FcntlFlock(f.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}) != nil {
		return nil //nolint:nilerr // another run holds the lock, and the files are now its own
	}
	if stat, err := f.Stat(); err == nil && stat.Size() == 0 && !exists(t.Path(state)) {
		if err := os.Remove(state); err != nil {
			return err
		}
	}
	if err := os.Remove(info); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
