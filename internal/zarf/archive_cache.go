package zarf

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tapguard/tapguard/internal/cache"
)

const (
	// worthKeeping is the size from which an archive is remembered between runs.
	worthKeeping = 16 << 20
	// cacheFormat changes whenever scanArchive keeps something else.
	cacheFormat = "archive 3"
)

// An archiveCache remembers which package a file holds. Its key includes the
// inode's change time, which every write moves and no program can set back.
type archiveCache struct {
	seen sync.Map // by key
}

func (c *archiveCache) read(ctx context.Context, path string) (Contents, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0) // a FIFO would block
	if err != nil {
		return Contents{}, fileError(err)
	}
	defer func() { _ = file.Close() }()
	before, err := fingerprintOf(file)
	if err != nil {
		return Contents{}, err
	}
	key := before.key()
	if contents, ok := c.seen.Load(key); ok {
		return contents.(Contents), nil
	}
	if before.size >= worthKeeping {
		var contents Contents
		entry, _ := cache.Get(key) // a miss is not JSON either
		if err := json.Unmarshal(entry, &contents); err == nil {
			return contents, nil
		}
	}

	settled := before.settled(time.Now())
	contents, err := scanArchive(ctx, io.NewSectionReader(file, 0, before.size))
	if err != nil {
		return Contents{}, err
	}
	if after, err := fingerprintOf(file); err != nil || after.size != before.size || after.modified != before.modified {
		return Contents{}, errors.New("the file changed while it was being read")
	}
	if settled {
		c.seen.Store(key, contents)
		if entry, err := json.Marshal(contents); err == nil && before.size >= worthKeeping {
			cache.Put(key, entry)
		}
	}
	return contents, nil
}

func fileError(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return absence{"the file does not exist"}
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

func (f fingerprint) key() cache.Key { return cache.NewKey(cacheFormat, fmt.Sprint(f)) }

// settled reports whether the file system's clock has ticked since the last
// change. Until it has, another write could leave the fingerprint as it is.
func (f fingerprint) settled(now time.Time) bool {
	tick := 50 * time.Millisecond
	if f.changed.Nsec == 0 {
		tick = 2 * time.Second // it keeps whole seconds, at best
	}
	return now.Sub(time.Unix(f.changed.Unix())) > tick
}
