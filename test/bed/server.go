package bed

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// A server is a child process that cannot outlive this one.
type server struct {
	log      string
	lifeline io.Closer
	exited   chan struct{}
}

// tether runs its arguments beside a watcher, which kills their process group
// when standard input closes. The kernel closes it however this process ends,
// on macOS as on Linux.
const tether = `exec 3<&0; (read -r _ <&3; kill -9 0) & exec "$@"`

// serve starts the named program and logs its output in dir.
func serve(dir, name string, args ...string) (*server, error) {
	path, err := Program(name)
	if err != nil {
		return nil, err
	}
	s := &server{log: filepath.Join(dir, name+".log"), exited: make(chan struct{})}
	log, err := os.Create(s.log)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	cmd := exec.Command("/bin/sh", append([]string{"-c", tether, name, path}, args...)...)
	cmd.Env = append(Env(dir), LazyGC)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.lifeline, err = cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // never a success: the log tells why
		close(s.exited)
	}()
	return s, nil
}

func (s *server) stop() {
	_ = s.lifeline.Close()
	<-s.exited
}

// failure explains what happened with the end of the server's log.
func (s *server) failure(what string) error {
	log, _ := os.ReadFile(s.log)
	return fmt.Errorf("bed: %s; %s ends:\n%s", what, filepath.Base(s.log), log[max(0, len(log)-2000):])
}

// freeAddresses returns n different loopback addresses that were unused just now.
func freeAddresses(n int) ([]*net.TCPAddr, error) {
	addresses := make([]*net.TCPAddr, n)
	for i := range addresses {
		l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		defer func() { _ = l.Close() }()
		addresses[i] = l.Addr().(*net.TCPAddr)
	}
	return addresses, nil
}
