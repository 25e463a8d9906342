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
		for _, capability := range []uintptr{unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH} {
			if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil {
				done <- err
				return
			}
		}
		done <- start()
	}()
	return <-done
}
