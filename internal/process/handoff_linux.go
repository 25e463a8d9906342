package process

import "golang.org/x/sys/unix"

// outliveParent clears the parent-death signal, which belongs to the thread
// that was forked.
func outliveParent() error {
	return unix.Prctl(unix.PR_SET_PDEATHSIG, 0, 0, 0, 0)
}
