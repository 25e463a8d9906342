package plugin

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/tapguard/tapguard/internal/engine"
)

// A Tunnel runs a provider for an engine that has started this process in its place.
// It copies bytes and reads none of them, so TLS holds from the engine to the provider.
type Tunnel struct {
	Path string
	Dir  string
	// Env has the engine's greeting in it already.
	Env                   engine.Env
	Stdin, Stdout, Stderr *os.File
	// Socket is where the engine is told that the provider listens.
	Socket string
	// BeforeAnswer is called each time before bytes are passed on to the engine.
	BeforeAnswer func()
}

// Run returns the provider's exit code. It fails only before the handshake.
func (t Tunnel) Run() (int, error) {
	listener, err := net.Listen("unix", t.Socket)
	if err != nil {
		return 0, err
	}
	defer listener.Close() //nolint:errcheck // nothing has been written to it

	cmd := exec.CommandContext(context.Background(), t.Path)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = t.Dir, t.Env, t.Stdin, t.Stderr
	cmd.SysProcAttr = endWithParent()
	// Not StdoutPipe, which Wait would close before the words of a provider that fails had been read.
	stdout, stdoutWriter, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	cmd.Stdout = stdoutWriter
	// To the kernel the parent is a thread, so this one must last.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err = cmd.Start()
	_ = stdoutWriter.Close() // the provider has its own
	if err != nil {
		return 0, err
	}

	lines := bufio.NewReader(stdout)
	line, _ := lines.ReadString('\n')
	// A line that is no handshake goes on as it is, for the engine to report.
	if h, err := parseHandshake(line); err == nil {
		line = strings.Replace(line, "|"+h.network+"|"+h.address+"|", "|unix|"+t.Socket+"|", 1)
		go t.serve(listener, h.from(t.Dir))
	}
	_, _ = io.WriteString(t.Stdout, line) // fails if the engine has gone
	go io.Copy(t.Stdout, lines)           //nolint:errcheck // likewise
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode(), nil
}

func (t Tunnel) serve(listener net.Listener, h handshake) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go t.join(conn, h)
	}
}

// join copies both ways, until either side hangs up.
func (t Tunnel) join(toEngine net.Conn, h handshake) {
	defer toEngine.Close() //nolint:errcheck // the engine reports a call that is cut short
	toProvider, err := net.Dial(h.network, h.address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(toProvider, toEngine)
		_ = toProvider.Close()
	}()
	_, _ = io.Copy(announcedWriter{toEngine, t.BeforeAnswer}, toProvider)
}

// An announcedWriter calls a function before each write.
type announcedWriter struct {
	w      io.Writer
	before func()
}

func (a announcedWriter) Write(data []byte) (int, error) {
	a.before()
	return a.w.Write(data)
}
