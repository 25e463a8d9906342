package cache

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func private(t *testing.T) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
}

func TestAnEntryIsOnlyItsOwnKeys(t *testing.T) {
	private(t)
	a, b := NewKey("x", "y"), NewKey("x y")
	Put(a, []byte("value"))
	if value, ok := Get(a); !ok || string(value) != "value" {
		t.Fatalf("got %q", value)
	}
	from, _ := a.path()
	to, _ := b.path()
	if err := os.Rename(from, to); err != nil {
		t.Fatal(err)
	}
	if _, ok := Get(b); ok {
		t.Error("one entry passed for another")
	}
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	private(t)
	for i, name := range []string{"a", "b", "c"} {
		Put(NewKey(name), []byte(strings.Repeat(name, 68)))
		path, _ := NewKey(name).path()
		if err := os.Chtimes(path, time.Time{}, time.Unix(int64(1000+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	Get(NewKey("a"))
	path, _ := NewKey("a").path()
	trim(filepath.Dir(path), 250, maxEntries)
	for name, want := range map[string]bool{"a": true, "b": false, "c": true} {
		if _, ok := Get(NewKey(name)); ok != want {
			t.Errorf("%s kept: %v", name, ok)
		}
	}
}
