package process

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// A Relay carries the engine's output to tf's stdout and stderr, editing it on
// the way. It is a process of its own, outside tf's group, and keeps reading
// when nobody listens any more: an engine whose pipe breaks dies at its next
// line of output, with resources created and not yet in state.
type Relay struct {
	// Stdout and Stderr are for the engine. Each is a terminal if tf's own is,
	// and they are one file if tf's are, which keeps their order.
	Stdout, Stderr *os.File

	cmd    *exec.Cmd
	report *os.File
}

// Relayed is what a relay saw.
type Relayed struct {
	Cited []Place
	// Broken is set if the reader of tf's output went away.
	Broken bool
}

// BrokenPipe is the exit code of a program that wrote to a closed pipe.
const BrokenPipe = 128 + int(syscall.SIGPIPE)

// The relay's descriptors, after the standard three.
const (
	reportFD = 3 + iota
	stdoutFD
	stderrFD
)

// StartRelay starts a relay that applies edit to the engine's stdout.
func StartRelay(edit Edit) (*Relay, error) {
	shared := sameFile(os.Stdout, os.Stderr)
	cmd, err := helper("relay", strconv.Itoa(int(edit)), strconv.FormatBool(shared))
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	r := &Relay{cmd: cmd}

	// Descriptors opened before a failure are left to tf's exit, which follows.
	var report, out, errOut *os.File
	if r.report, report, err = os.Pipe(); err != nil {
		return nil, err
	}
	if out, r.Stdout, err = channelLike(os.Stdout); err != nil {
		return nil, err
	}
	cmd.ExtraFiles, r.Stderr = []*os.File{report, out}, r.Stdout
	if !shared {
		if errOut, r.Stderr, err = channelLike(os.Stderr); err != nil {
			return nil, err
		}
		cmd.ExtraFiles = append(cmd.ExtraFiles, errOut)
	}
	err = cmd.Start()
	closeAll(cmd.ExtraFiles...)
	return r, err
}

// Wait returns once all output is delivered. The engine must have ended.
func (r *Relay) Wait() Relayed {
	closeAll(r.Stdout, r.Stderr)
	// A relay that was killed reports nothing, which costs only hints.
	var seen Relayed
	_ = gob.NewDecoder(r.report).Decode(&seen)
	_ = r.cmd.Wait()
	closeAll(r.report)
	return seen
}

// channelLike opens a pipe, or a pseudo-terminal as wide as f if f is a
// terminal, since the engine wraps its text to the width.
func channelLike(f *os.File) (read, write *os.File, err error) {
	if !term.IsTerminal(int(f.Fd())) {
		return os.Pipe()
	}
	if read, write, err = pty.Open(); err != nil {
		return nil, nil, err
	}
	_, err = term.MakeRaw(int(write.Fd())) // the real terminal translates line ends
	return read, write, errors.Join(err, pty.InheritSize(f, write))
}

func sameFile(a, b *os.File) bool {
	ai, aErr := a.Stat()
	bi, bErr := b.Stat()
	return aErr == nil && bErr == nil && os.SameFile(ai, bi)
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // ends of pipes, some of them twice
	}
}

func relayMain() int {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE, syscall.SIGTTOU)
	edit, _ := strconv.Atoi(os.Args[1]) // both written by StartRelay
	shared, _ := strconv.ParseBool(os.Args[2])

	var out, errOut Relayed
	var wg sync.WaitGroup
	if !shared {
		wg.Go(func() { errOut = pump(os.Stderr, os.NewFile(stderrFD, "stderr"), Verbatim) })
	}
	out = pump(os.Stdout, os.NewFile(stdoutFD, "stdout"), Edit(edit))
	wg.Wait()
	seen := Relayed{Cited: append(out.Cited, errOut.Cited...), Broken: out.Broken || errOut.Broken}
	if gob.NewEncoder(os.NewFile(reportFD, "report")).Encode(seen) != nil {
		return 1
	}
	return 0
}

// pump copies src to dst until src ends. A line that has no end yet, such as a
// prompt, is passed on at once unless there is an edit to make.
func pump(dst io.Writer, src io.Reader, edit Edit) Relayed {
	var seen Relayed
	var citations Citations
	editor := NewEditor(edit)
	var pending []byte
	chunk := make([]byte, 64<<10)
	for done := false; !done; {
		n, err := src.Read(chunk)
		done = err != nil // a terminal ends with EIO, a pipe with EOF
		pending = append(pending, chunk[:n]...)
		whole := len(pending)
		if !done {
			whole = 0
			if i := bytes.LastIndexByte(chunk[:n], '\n'); i >= 0 {
				whole = len(pending) - n + i + 1
			}
		}
		text := chunk[:n]
		if edit != Verbatim {
			text = editor.Lines(pending[:whole])
		}
		if _, err := dst.Write(text); errors.Is(err, syscall.EPIPE) {
			seen.Broken = true
		}
		citations.Scan(pending[:whole])
		pending = pending[whole:]
	}
	seen.Cited = citations.Places
	return seen
}
