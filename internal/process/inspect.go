package process

import (
	"errors"
	"os"
	"syscall"
)

// Peer returns the process at the other end of a Unix socket.
func Peer(conn syscall.Conn) (int, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var pid int
	var peerErr error
	err = raw.Control(func(fd uintptr) { pid, peerErr = peerOf(int(fd)) })
	return pid, errors.Join(err, peerErr)
}

// Running reports whether a process has yet to end.
func Running(pid int) bool {
	if pid <= 0 || errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		return false
	}
	_, err := Parent(pid)
	return !errors.Is(err, os.ErrProcessDone) // it has ended, and nobody has waited for it yet
}

// Surroundings are what a process hands down to those that it starts, beside its environment.
type Surroundings struct {
	Umask int
	// Confinement holds its namespaces, identity and limits, each under the name
	// that a user knows it by. The values are good only for comparing.
	Confinement map[string]string
}

// WrappedBy reports whether pid is root, or descends from it with no engine in
// between. That tells the engine which a script or a version manager starts for
// tf from one that this engine's provisioners start.
func WrappedBy(pid, root int, isEngine func(executable string) bool) bool {
	for pid != root {
		parent, err := Parent(pid)
		if err != nil || parent == 0 {
			return false
		}
		// A wrapper such as sudo may be closed to inspection. An engine is not.
		if executable, err := executableOf(parent); err == nil && isEngine(executable) {
			return false
		}
		pid = parent
	}
	return true
}
