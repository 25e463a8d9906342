//go:build !linux

package process

// outliveParent has nothing to do: only Linux has a parent-death signal.
func outliveParent() error { return nil }
