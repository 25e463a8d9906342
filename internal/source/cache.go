package source

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"golang.org/x/sys/unix"
)

const (
	// worthKeeping is the size from which an archive is remembered between runs.
	worthKeeping = 16 << 20
	maxEntries   = 256
	// cacheFormat changes whenever parseDefinition keeps something else.
	cacheFormat = "v1"
)

// An archiveCache remembers which package a file holds. Its key includes the
// inode's change time, which every write moves and no program can set back.
type archiveCache struct {
	seen sync.Map // by key
}

func (c *archiveCache) read(ctx context.Context, path string) (*v1alpha1.ZarfPackage, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0) // a FIFO would block
	if err != nil {
		return nil, fileError(err)
	}
	defer func() { _ = file.Close() }()
	before, err := fingerprintOf(file)
	if err != nil {
		return nil, err
	}
	key := before.key()
	if pkg, ok := c.seen.Load(key); ok {
		return pkg.(*v1alpha1.ZarfPackage), nil
	}
	if before.size >= worthKeeping {
		if pkg := loadEntry(key); pkg != nil {
			return pkg, nil
		}
	}

	settled := before.settled(time.Now())
	pkg, err := scanArchive(ctx, io.NewSectionReader(file, 0, before.size))
	if err != nil {
		return nil, err
	}
	if after, err := fingerprintOf(file); err != nil || after.size != before.size || after.modified != before.modified {
		return nil, errors.New("the file changed while it was being read")
	}
	if settled {
		c.seen.Store(key, pkg)
		if before.size >= worthKeeping {
			_ = storeEntry(key, pkg) // without a cache it is only slower
		}
	}
	return pkg, nil
}

func fileError(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("the file does not exist")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // without the path
	}
	return fmt.Errorf("the file cannot be opened: %w", err)
}

type fingerprint struct {
	inode             string // with its device
	size              int64
	modified, changed unix.Timespec
}

func fingerprintOf(file *os.File) (fingerprint, error) {
	var st unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &st); err != nil {
		return fingerprint{}, fileError(err)
	}
	if st.Mode&unix.S_IFMT != unix.S_IFREG {
		return fingerprint{}, errors.New("it is not a regular file")
	}
	return fingerprint{fmt.Sprintf("%d:%d", st.Dev, st.Ino), st.Size, st.Mtim, st.Ctim}, nil
}

func (f fingerprint) key() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, cacheFormat, f)))
}

// settled reports whether the file system's clock has ticked since the last
// change. Until it has, another write could leave the fingerprint as it is.
func (f fingerprint) settled(now time.Time) bool {
	tick := 50 * time.Millisecond
	if f.changed.Nsec == 0 {
		tick = 2 * time.Second // it keeps whole seconds, at best
	}
	return now.Sub(time.Unix(f.changed.Unix())) > tick
}

func cacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "tapguard", "archives"), err
}

// loadEntry returns nil for an entry that is missing or damaged.
func loadEntry(key string) *v1alpha1.ZarfPackage {
	dir, err := cacheDir()
	if err != nil {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(dir, key))
	var pkg v1alpha1.ZarfPackage
	if err != nil || json.Unmarshal(data, &pkg) != nil || pkg.Metadata.Name == "" {
		return nil
	}
	return &pkg
}

// storeEntry adds an entry and drops the oldest ones past the limit. A reader
// that meets it half written takes it for damaged.
func storeEntry(key string, pkg *v1alpha1.ZarfPackage) error {
	dir, err := cacheDir()
	if err != nil {
		return err
	}
	data, err := json.Marshal(pkg)
	if err := errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, key), data, 0o600); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range infos[min(len(infos), maxEntries):] {
		err = errors.Join(err, os.Remove(filepath.Join(dir, old.Name())))
	}
	return err
}
