package shadow

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// prepareState returns the paths that must be links in the shadow even if
// nothing is there yet, so that state and its lock are only ever written in
// their real place. The engine would create their directory, so it is made now.
func prepareState(dir tfconfig.Dir, state tfconfig.State) ([]string, error) {
	write := dir.Abs(state.Write)
	links := []string{dir.Abs(state.Read), write, lockInfoPath(write)}
	if state.Backup != "" {
		links = append(links, dir.Abs(state.Backup))
	}
	return links, os.MkdirAll(filepath.Dir(write), 0o755) // the engine's mode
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
