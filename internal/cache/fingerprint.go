package cache

import (
	"time"

	"golang.org/x/sys/unix"
)

// A Fingerprint stands for a file's content in a key. It includes the inode's
// change time, which every write moves and no program can set back.
type Fingerprint struct {
	Device, Inode     uint64
	Size              int64
	Modified, Changed unix.Timespec
}

// FingerprintOf returns the fingerprint of a file with the given status.
func FingerprintOf(st *unix.Stat_t) Fingerprint {
	return Fingerprint{uint64(st.Dev), st.Ino, st.Size, st.Mtim, st.Ctim} //nolint:unconvert // not on every system
}

// Settled reports whether the file system's clock has ticked since the last
// change. Until it has, another write could leave the fingerprint as it is.
func (f Fingerprint) Settled(now time.Time) bool {
	tick := 50 * time.Millisecond
	if f.Changed.Nsec == 0 {
		tick = 2 * time.Second // it keeps whole seconds, at best
	}
	return now.Sub(time.Unix(f.Changed.Unix())) > tick
}
