package process

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Parent returns a process's parent. It fails for one that has ended.
func Parent(pid int) (int, error) {
	status, err := readProc(pid, "status", readFields)
	if err != nil {
		return 0, err
	}
	if strings.HasPrefix(status["State"], "Z") {
		return 0, os.ErrProcessDone
	}
	if procDepth() == 0 {
		return strconv.Atoi(status["PPid"])
	}
	parent, err := readFields("/proc/" + status["PPid"] + "/status")
	ids := strings.Fields(parent["NSpid"])
	if len(ids) <= procDepth() {
		return 0, err // the parent is outside the namespace
	}
	return strconv.Atoi(ids[procDepth()])
}

func executableOf(pid int) (string, error) { return readProc(pid, "exe", os.Readlink) }

// Environ returns the environment that a process was started with.
func Environ(pid int) ([]string, error) {
	block, err := readProc(pid, "environ", os.ReadFile)
	return strings.FieldsFunc(string(block), func(r rune) bool { return r == 0 }), err
}

// openFilesLimit is the one limit that every Go program raises for itself.
var openFilesLimit = regexp.MustCompile(`Max open files.*`)

// SurroundingsOf returns a process's surroundings. What this kernel does not have is empty.
func SurroundingsOf(pid int) (Surroundings, error) {
	status, err := readProc(pid, "status", readFields)
	if err != nil {
		return Surroundings{}, err
	}
	umask, err := strconv.ParseInt(status["Umask"], 8, 0)
	if err != nil {
		return Surroundings{}, fmt.Errorf("this kernel does not show a umask: %w", err)
	}
	link := func(name string) string {
		target, _ := readProc(pid, name, os.Readlink)
		return target
	}
	limits, _ := readProc(pid, "limits", os.ReadFile)
	cgroup, _ := readProc(pid, "cgroup", os.ReadFile)
	return Surroundings{Umask: int(umask), Confinement: map[string]string{
		"network namespace": link("ns/net"),
		"mount namespace":   link("ns/mnt"),
		"PID namespace":     link("ns/pid"),
		"user namespace":    link("ns/user"),
		"root directory":    link("root"),
		"user or group":     status["Uid"] + "/" + status["Gid"] + "/" + status["Groups"],
		"privileges":        status["CapBnd"] + "/" + status["NoNewPrivs"] + "/" + status["Seccomp_filters"],
		"control group":     string(cgroup),
		"resource limits":   openFilesLimit.ReplaceAllString(string(limits), ""),
	}}, nil
}

// procDepth is how many PID namespaces tf's own lies below the one that /proc shows.
// Under "unshare -pf" that is 1, and /proc knows each process by another number.
var procDepth = sync.OnceValue(func() int {
	status, _ := readFields("/proc/self/status") // without /proc, every other read fails too
	return max(len(strings.Fields(status["NSpid"]))-1, 0)
})

// readProc reads an entry of a process's directory in /proc.
func readProc[T any](pid int, name string, read func(path string) (T, error)) (T, error) {
	id, err := procID(pid)
	if err != nil {
		var none T
		return none, err
	}
	return read("/proc/" + id + "/" + name)
}

// procID returns the number by which /proc knows a process.
func procID(pid int) (string, error) {
	if procDepth() == 0 {
		return strconv.Itoa(pid), nil
	}
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd) //nolint:errcheck // only described
	info, err := readFields(fmt.Sprintf("/proc/self/fdinfo/%d", fd))
	return info["Pid"], err
}

// readFields reads a file whose lines are "Name: value".
func readFields(path string) (map[string]string, error) {
	text, err := os.ReadFile(path)
	fields := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(line, ":")
		fields[name] = strings.TrimSpace(value)
	}
	return fields, err
}

func peerOf(fd int) (int, error) {
	credentials, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(credentials.Pid), nil
}
