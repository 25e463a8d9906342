package plugin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/net/http2"

	"github.com/tapguard/tapguard/internal/engine"
)

// The engine's own limits.
const (
	startPatience = time.Minute
	exitPatience  = 2 * time.Second
)

// A Launch says how to start a provider.
type Launch struct {
	Path string
	Dir  string
	Env  engine.Env
	// Stdin is the engine's. A provider may prompt there.
	Stdin *os.File
	// SocketDir is where the provider is asked to make its socket.
	SocketDir string
	// Confined is set if it is known to comply. Nobody else can then reach it, so
	// it is spared the slow making of keys for TLS.
	Confined bool
	Log      *Log
}

// A Process is a running provider, with one connection to it.
type Process struct {
	Protocol Protocol
	// Confined is set if it listens in the directory that it was given.
	Confined bool

	name   string // of the executable
	cmd    *exec.Cmd
	exited chan struct{}
	socket string // the file that it listens on, if any
	conn   *http2.ClientConn
}

// Start starts a provider and connects to it. ctx ends only the wait for that.
func Start(ctx context.Context, l Launch) (*Process, error) {
	identity, err := l.identity()
	if err != nil {
		return nil, err
	}
	p := &Process{name: filepath.Base(l.Path), exited: make(chan struct{})}
	p.cmd = exec.CommandContext(context.Background(), l.Path)
	p.cmd.Dir = l.Dir
	p.cmd.Env = slices.Concat(l.Env, greeting(l, identity))
	if l.Stdin != nil {
		p.cmd.Stdin = l.Stdin
	}
	lines, err := p.run(l.Log)
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeoutCause(ctx, startPatience, errors.New("it did not start within a minute"))
	defer cancel()
	select {
	case line := <-lines:
		err = p.connect(ctx, line, l, identity)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		p.kill()
		return nil, fmt.Errorf("starting %s: %w", p.name, err)
	}
	go p.drainStdio(l.Log)
	return p, nil
}

// run starts the executable. The channel gets the first line of its stdout,
// which is empty if it ends without one.
func (p *Process) run(log *Log) (<-chan string, error) {
	stdout, stdoutErr := p.cmd.StdoutPipe()
	// Not StderrPipe, which Wait would close before a panic had been read.
	stderr, stderrWriter, stderrErr := os.Pipe()
	if err := errors.Join(stdoutErr, stderrErr); err != nil {
		return nil, err
	}
	defer stderrWriter.Close() //nolint:errcheck // the provider has its own by then
	p.cmd.Stderr = stderrWriter
	p.cmd.SysProcAttr = endWithParent()

	traces := make(chan []string, 1)
	go func() {
		defer stderr.Close() //nolint:errcheck // only read
		traces <- log.follow(p.name, stderr)
	}()
	started := make(chan error)
	go func() {
		defer close(p.exited)
		// To the kernel the parent is a thread, so this one must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		started <- err
		if err != nil {
			return
		}
		_ = p.cmd.Wait() // a provider that dies fails its calls, and its stderr says why
		// A child of the provider may keep the pipe open.
		_ = stderr.SetReadDeadline(time.Now().Add(exitPatience))
		if trace := <-traces; trace != nil && endedAsInACrash(p.cmd.ProcessState) {
			log.crashed(p.name, trace)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}

	lines := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(stdout).ReadString('\n')
		lines <- line
		_, _ = io.Copy(io.Discard, stdout)
	}()
	return lines, nil
}

// endedAsInACrash is false for a provider that exited in good order or was killed.
// Go ends a crash with exit code 2, or with SIGABRT under GOTRACEBACK=crash.
func endedAsInACrash(state *os.ProcessState) bool {
	return state.ExitCode() > 0 || state.Sys().(syscall.WaitStatus).Signal() == syscall.SIGABRT
}

// Stop asks the provider to exit, kills it if it does not, and waits.
func (p *Process) Stop() {
	ctx, cancel := context.WithTimeout(context.Background(), exitPatience)
	defer cancel()
	_, _ = p.Call(ctx, shutdown, nil) // it hangs up without an answer
	_ = p.conn.Close()
	select {
	case <-p.exited:
	case <-ctx.Done():
	}
	p.kill()
}

func (p *Process) kill() {
	_ = p.cmd.Process.Kill() // fails if it has ended
	<-p.exited
	if p.socket != "" {
		_ = os.Remove(p.socket) // one that exits in good order has removed it
	}
}
