// Package shadow lets the engine see patched files without the user's own being
// written. A shadow is a tree of symbolic links that mirrors the working directory
// and its ancestors, in which only the patched files are real.
//
// A shadow lies in a run's private directory, a [Scratch]. [Build] makes it, and
// rewrites the few expressions that would give it away. Only the engine is meant to
// look at it: providers are hosted in the real directory, and [Links] shows the
// engine what they write there. [Tree.Settle] then moves out what the engine wrote.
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
	"strings"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// A Tree is a shadow on disk.
type Tree struct {
	home    string // holds the mirror of "/" and the journal
	journal journal
	// Env holds settings that the engine needs in the shadow.
	Env []string
}

// A journal is what other processes need to know of a shadow: the host, and the
// run that salvages it. All of its paths are real ones.
type journal struct {
	Written map[string]bool // files whose shadows tf wrote
	Dirs    map[string]bool // directories whose shadows are directories
	Held    map[string]bool // state files, whose links stay whether or not they exist
	State   string          // the state file that the engine locks, if any

	Sparse map[string]bool // ancestors that show only the entries in Named
	Named  []string
}

// A Use is what the engine will do in a shadow.
type Use struct {
	// Args are its arguments.
	Args []string
	// State is nil unless the command uses the local backend.
	State *tfconfig.State
	// Locks is set if it locks that state, and Writes if it may write it.
	Locks, Writes bool
	// Providers, if set, are shown in place of those that are installed.
	Providers *Providers
}

// Providers are a set of installed providers.
type Providers struct {
	// Dir is laid out as "providers" in a data directory is.
	Dir string
	// Lock is the text of the lock file that goes with it, or nil for the user's own.
	Lock []byte
}

func (t *Tree) journalPath() string { return filepath.Join(t.home, "journal") }

// Path returns the shadow of an absolute path.
func (t *Tree) Path(original string) string { return filepath.Join(t.home, "root", original) }

// Build makes a shadow of dir at home, a new entry of a [Scratch].
func Build(home string, dir tfconfig.Dir, cfg *tfconfig.Config, use Use) (*Tree, error) {
	t := &Tree{home: home, journal: journal{
		Written: map[string]bool{}, Dirs: map[string]bool{}, Held: map[string]bool{}, Sparse: map[string]bool{},
	}}
	if err := t.build(dir, cfg, use); err != nil {
		return nil, fmt.Errorf("preparing the patched configuration: %w", err)
	}
	return t, nil
}

func (t *Tree) build(dir tfconfig.Dir, cfg *tfconfig.Config, use Use) error {
	j := &t.journal
	dangling, err := t.holdState(dir, use)
	if err != nil {
		return err
	}
	addWithAncestors(j.Dirs, dir.Path)
	// A link to a TMPDIR nearby would lead a search of "../**" into the shadow itself.
	if temp := filepath.Dir(filepath.Dir(t.home)); topOf(temp) == topOf(dir.Path) {
		addWithAncestors(j.Dirs, temp)
	}
	t.findSparse(dir, cfg, use.Args)

	files, err := t.contents(dir, cfg, t.anchored(cfg, dangling))
	if err != nil {
		return err
	}
	links := map[string]string{}
	if use.Providers != nil {
		links[dir.Data("providers")] = use.Providers.Dir
		t.enterDataDir(dir)
		if use.Providers.Lock != nil {
			files[dir.LockFile()] = use.Providers.Lock
		}
	}
	// The directories on the way to a written file are real ones.
	for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(files)), maps.Keys(links)) {
		j.Written[path] = true
		addWithAncestors(j.Dirs, filepath.Dir(path))
	}

	for _, original := range slices.Sorted(maps.Keys(j.Dirs)) {
		if err := t.mirror(original); err != nil {
			return err
		}
	}
	if err := t.linkState(); err != nil {
		return err
	}
	for path, text := range files {
		if err := writeNew(t.Path(path), text); err != nil {
			return err
		}
	}
	for path, target := range links {
		if err := os.Symlink(target, t.Path(path)); err != nil {
			return err
		}
	}
	return t.commit()
}

// The engines skip a directory of such a name, but take a link to it for a file.
var configurationName = regexp.MustCompile(`\.(tf|tofu)((test|mock|query)\.hcl|(test|mock|query)?\.json)?$`)

// mirror makes the shadow of a directory, with a link for each entry that has no shadow of its own.
func (t *Tree) mirror(dir string) error {
	if err := os.MkdirAll(t.Path(dir), 0o700); err != nil {
		return err
	}
	for _, name := range t.entries(dir) {
		path := filepath.Join(dir, name)
		var err error
		switch {
		case t.journal.Dirs[path] || t.journal.Written[path]:
		case configurationName.MatchString(name) && isDir(path):
			t.journal.Dirs[path] = true
			err = t.mirror(path)
		default:
			err = os.Symlink(path, t.Path(path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// topOf returns the first name in an absolute path.
func topOf(path string) string {
	top, _, _ := strings.Cut(path[1:], "/")
	return top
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
func (t *Tree) commit() error {
	f, err := os.Create(t.journalPath() + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(f).Encode(t.journal), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), t.journalPath())
}

// open returns the shadow that was built at home.
func open(home string) (*Tree, error) {
	t := &Tree{home: home}
	f, err := os.Open(t.journalPath())
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	return t, gob.NewDecoder(f).Decode(&t.journal)
}
