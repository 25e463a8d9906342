package process

import (
	"errors"
	"net"
)

// Peer returns the process at the other end of a connection.
func Peer(conn *net.UnixConn) (int, error) {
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
	_, err := Parent(pid)
	return pid > 0 && err == nil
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
