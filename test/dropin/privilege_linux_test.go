package dropin

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// withoutPrivilege starts a process that file modes bind even if it is root's.
func withoutPrivilege(start func() error) error {
	if os.Geteuid() != 0 {
		return start()
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the weakened thread ends here
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_DAC_OVERRIDE, 0, 0, 0); err != nil {
			done <- err
			return
		}
		done <- start()
	}()
	return <-done
}
