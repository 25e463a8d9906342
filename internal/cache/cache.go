// Package cache keeps answers that are slow to get in the user's cache
// directory. It is only ever a shortcut: a cache that is missing, damaged or
// cannot be written is a miss, never an error.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// The entries used longest ago are dropped beyond these limits.
const (
	maxBytes   = 256 << 20
	maxEntries = 2000
)

// A Key names an entry.
type Key [sha256.Size]byte

// NewKey derives a key from all that an answer depends on.
func NewKey(parts ...string) Key {
	return sha256.Sum256(fmt.Appendf(nil, "%q", parts))
}

func (k Key) path() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "tapguard", "v1", hex.EncodeToString(k[:])), err
}

// seal is what an entry starts with. It covers the key too, so that one entry
// cannot pass for another.
func (k Key) seal(value []byte) []byte {
	h := sha256.New()
	h.Write(k[:])
	h.Write(value)
	return h.Sum(nil)
}

// Get returns the entry's value, if it is there and whole.
func Get(key Key) ([]byte, bool) {
	path, err := key.path()
	if err != nil {
		return nil, false
	}
	data, err := os.ReadFile(path)
	if err != nil || len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], key.seal(data[sha256.Size:])) {
		return nil, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now())
	return data[sha256.Size:], true
}

// Put stores value. Readers see the old entry or the new one, never a part.
func Put(key Key, value []byte) {
	path, err := key.path()
	if err != nil || len(value) > maxBytes-sha256.Size || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	f, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return
	}
	_, sealErr := f.Write(key.seal(value))
	_, valueErr := f.Write(value)
	if errors.Join(sealErr, valueErr, f.Close()) != nil || os.Rename(f.Name(), path) != nil {
		_ = os.Remove(f.Name())
	}
	trim(filepath.Dir(path), maxBytes, maxEntries)
}

func trim(dir string, size int64, count int) {
	entries, _ := os.ReadDir(dir)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, info := range infos {
		size -= info.Size()
		if size < 0 || i >= count {
			_ = os.Remove(filepath.Join(dir, info.Name()))
		}
	}
}
