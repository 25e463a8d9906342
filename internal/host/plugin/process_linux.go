package plugin

import "syscall"

// endWithParent keeps a provider from running on for ever if its host is killed.
func endWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
