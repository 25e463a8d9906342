// Package shadow lets the engine see patched files without the user's own
// being written. A shadow is a tree of symbolic links that mirrors the working
// directory and its ancestors, in which only the patched files are real.
package shadow

import (
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// A Tree is a shadow on disk.
type Tree struct {
	home string // holds the mirror of "/" and the journal
	// Env holds settings that the engine needs in the shadow.
	Env []string
}

// A journal is what Settle needs to know, also after tf was killed.
type journal struct {
	Written map[string]bool // real paths whose shadows tf wrote
	Dirs    map[string]bool // real directories whose shadows are directories
	State   string          // real path of the state file that the engine locks, if any
}

func (t *Tree) journalPath() string { return filepath.Join(t.home, "journal") }

// Path returns the shadow of an absolute path.
func (t *Tree) Path(original string) string { return filepath.Join(t.home, "root", original) }

// Build makes a shadow of dir under home, which must not exist. state is nil
// unless the command uses the local backend.
func Build(home string, dir tfconfig.Dir, cfg *tfconfig.Config, state *tfconfig.State) (*Tree, error) {
	t := &Tree{home: home}
	if err := t.build(dir, cfg, state); err != nil {
		return nil, fmt.Errorf("preparing the patched configuration: %w", err)
	}
	return t, nil
}

func (t *Tree) build(dir tfconfig.Dir, cfg *tfconfig.Config, state *tfconfig.State) error {
	files, err := t.contents(dir, cfg)
	if err != nil {
		return err
	}
	j := journal{Written: map[string]bool{}, Dirs: map[string]bool{}}
	var stateLinks []string
	if state != nil {
		j.State = dir.Abs(state.Write)
		if stateLinks, err = prepareState(dir, *state); err != nil {
			return err
		}
	}

	// The directories on the way to a written file are real ones.
	dirs := j.Dirs
	addWithAncestors(dirs, dir.Path)
	for path := range files {
		j.Written[path] = true
		addWithAncestors(dirs, filepath.Dir(path))
	}
	for _, original := range slices.Sorted(maps.Keys(dirs)) {
		if err := t.mirror(original, j); err != nil {
			return err
		}
	}
	for _, path := range stateLinks {
		if !dirs[filepath.Dir(path)] {
			continue // its directory is a link already
		}
		if err := os.Symlink(path, t.Path(path)); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	for path, text := range files {
		if err := writeNew(t.Path(path), text); err != nil {
			return err
		}
	}
	return t.commit(j)
}

// The engines skip a directory of such a name, but take a link to it for a file.
var configurationName = regexp.MustCompile(`\.(tf|tofu)((test|mock|query)\.hcl|(test|mock|query)?\.json)?$`)

// mirror makes the shadow of a directory, with a link for each entry that has no shadow of its own.
func (t *Tree) mirror(dir string, j journal) error {
	if err := os.MkdirAll(t.Path(dir), 0o700); err != nil {
		return err
	}
	// An ancestor that may be entered but not listed shows only the way down.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var err error
		switch path := filepath.Join(dir, entry.Name()); {
		case j.Dirs[path] || j.Written[path] || path == filepath.Dir(t.home):
		case entry.IsDir() && configurationName.MatchString(entry.Name()):
			j.Dirs[path] = true
			err = t.mirror(path, j)
		default:
			err = os.Symlink(path, t.Path(path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func addWithAncestors(dirs map[string]bool, dir string) {
	for ; !dirs[dir]; dir = filepath.Dir(dir) {
		dirs[dir] = true
	}
}

// writeNew cannot write through a link, as it could otherwise on a file system
// that ignores case.
func writeNew(path string, text []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	return errors.Join(err, f.Close())
}

// commit writes the journal. Until it exists, no engine has run in the tree.
func (t *Tree) commit(j journal) error {
	f, err := os.Create(t.journalPath() + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(f).Encode(j), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), t.journalPath())
}
