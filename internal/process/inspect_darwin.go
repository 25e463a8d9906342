package process

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Parent returns a process's parent. It fails for one that has ended.
func Parent(pid int) (int, error) {
	const zombie = 5 // SZOMB
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0, err
	}
	if info.Proc.P_stat == zombie {
		return 0, os.ErrProcessDone
	}
	return int(info.Eproc.Ppid), nil
}

func executableOf(pid int) (string, error) {
	path, _, err := startedWith(pid)
	return path, err
}

// Environ returns the environment that a process was started with.
func Environ(pid int) ([]string, error) {
	_, env, err := startedWith(pid)
	return env, err
}

// startedWith reads the kernel's record of an exec: the number of arguments, the
// path, padding, the arguments, and the environment up to an empty string.
func startedWith(pid int) (path string, env []string, err error) {
	record, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil {
		return "", nil, err
	}
	errShort := errors.New("the process's arguments are cut short")
	if len(record) < 4 {
		return "", nil, errShort
	}
	count := int(binary.NativeEndian.Uint32(record))
	path, rest, _ := strings.Cut(string(record[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00")+"\x00", "\x00")
	if len(words) <= count {
		return "", nil, errShort
	}
	env = words[count:]
	return path, env[:slices.Index(env, "")], nil
}

// SurroundingsOf fails with [errors.ErrUnsupported]: macOS shows no other process's umask or sandbox.
func SurroundingsOf(int) (Surroundings, error) { return Surroundings{}, errors.ErrUnsupported }

func peerOf(fd int) (int, error) { return unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID) }
