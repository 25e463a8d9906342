package zarf

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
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
	cacheFormat = "archive 4"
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
	key := cache.NewKey(cacheFormat, fmt.Sprint(before))
	if contents, ok := c.seen.Load(key); ok {
		return contents.(Contents), nil
	}
	if before.Size >= worthKeeping {
		var contents Contents
		entry, _ := cache.Get(key)
		text, _ := cipherOf(file, before.Size).Open(nil, nil, entry, nil) // a miss is not JSON either
		if err := json.Unmarshal(text, &contents); err == nil {
			return contents, nil
		}
	}

	settled := before.Settled(time.Now())
	contents, err := scanArchive(ctx, io.NewSectionReader(file, 0, before.Size))
	if err != nil {
		return Contents{}, err
	}
	if after, err := fingerprintOf(file); err != nil || after.Size != before.Size || after.Modified != before.Modified {
		return Contents{}, errors.New("the file changed while it was being read")
	}
	if settled {
		c.seen.Store(key, contents)
	}
	if settled && before.Size >= worthKeeping {
		text, _ := json.Marshal(contents) // it has only texts, lists and maps
		cache.Put(key, cipherOf(file, before.Size).Seal(nil, nil, text, nil))
	}
	return contents, nil
}

// cipherOf returns the cipher of an archive's entry in the cache. A package can hold secrets, such as a sensitive
// variable's default. So the key is a hash of the archive's end, where zarf.yaml is, and only who has the archive can read the entry.
func cipherOf(file *os.File, size int64) cipher.AEAD {
	const tail = 1 << 20
	hash := sha256.New()
	_, _ = io.Copy(hash, io.NewSectionReader(file, size-tail, tail)) // a failed read gives another key, and so a miss

	// Neither can fail with a key of this size.
	block, _ := aes.NewCipher(hash.Sum(nil))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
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

func fingerprintOf(file *os.File) (cache.Fingerprint, error) {
	var st unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &st); err != nil {
		return cache.Fingerprint{}, fileError(err)
	}
	if st.Mode&unix.S_IFMT != unix.S_IFREG {
		return cache.Fingerprint{}, errors.New("it is not a regular file")
	}
	return cache.FingerprintOf(&st), nil
}
