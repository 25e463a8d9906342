//go:build !linux

package host

import "os"

// lifeline returns the id by which the engine is to tell that the host is alive.
func lifeline() int { return os.Getpid() }
