//go:build !linux

package dropin

func withoutPrivilege(start func() error) error { return start() }
