//go:build !linux

package plugin

import "syscall"

// endWithParent has nothing to ask for: only Linux has a parent-death signal.
func endWithParent() *syscall.SysProcAttr { return nil }
