package shadow

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tapguard/tapguard/internal/cache"
)

// Links keeps a shadow's links in step with the real directories, in which
// providers add and remove files while the engine runs.
type Links struct {
	tree *Tree

	mu       sync.Mutex
	lastPass time.Time                    // when it began
	seen     map[string]cache.Fingerprint // of each real directory that is up to date
}

// OpenLinks opens the shadow at home, which another process may have built.
func OpenLinks(home string) (*Links, error) {
	tree, err := open(home)
	return &Links{tree: tree, seen: map[string]cache.Fingerprint{}}, err
}

// Update makes the shadow show what the real directories held when it was called.
// A link that cannot be made is left for the engine to miss, and to report.
func (l *Links) Update() {
	asked := time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lastPass.After(asked) {
		return // another caller has looked since
	}
	l.lastPass = time.Now()

	for dir := range l.tree.journal.Dirs {
		var status unix.Stat_t
		_ = unix.Stat(dir, &status) // one that is gone has the zero fingerprint
		fingerprint := cache.FingerprintOf(&status)
		if last, ok := l.seen[dir]; ok && last == fingerprint {
			continue
		}
		l.tree.relink(dir)
		if fingerprint.Settled(l.lastPass) {
			l.seen[dir] = fingerprint
		}
	}
}

// relink adds a link for each new entry of dir, and removes those of entries that are gone.
func (t *Tree) relink(dir string) {
	missing := map[string]bool{}
	for _, name := range t.entries(dir) {
		missing[name] = true
	}
	shown, _ := os.ReadDir(t.Path(dir))
	for _, entry := range shown {
		original := filepath.Join(dir, entry.Name())
		gone := !missing[entry.Name()] && !t.journal.Held[original]
		delete(missing, entry.Name())
		if gone && isLinkTo(t.Path(original), original) && !exists(original) {
			_ = os.Remove(t.Path(original))
		}
	}
	for name := range missing {
		if original := filepath.Join(dir, name); !t.journal.Held[original] {
			_ = os.Symlink(original, t.Path(original))
		}
	}
}

func isLinkTo(path, target string) bool {
	actual, err := os.Readlink(path)
	return err == nil && actual == target
}
