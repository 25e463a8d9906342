package process

import (
	"crypto/rand"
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
	// endMark is what tf writes after the engine's last output. The end of the pipe
	// would not do, since a background process that the engine started may hold it.
	endMark string
}

// Relayed is what a relay saw.
type Relayed struct {
	Cited []Place
	// Broken is set if the reader of tf's output went away.
	Broken bool
	// Stale is the engine's complaint of a stale plan, if [HoldStale] held it back.
	Stale []byte
}

// BrokenPipe is the exit code of a program that wrote to a closed pipe.
const BrokenPipe = 128 + int(syscall.SIGPIPE)

// The relay's descriptors, after the standard three.
const (
	reportFD = 3 + iota
	stdoutFD
	stderrFD
)

// StartRelay starts a relay to stdout and stderr that makes the given edit.
func StartRelay(stdout, stderr *os.File, edit Edit) (*Relay, error) {
	shared := sameFile(stdout, stderr)
	token := rand.Text()
	cmd, err := Helper("relay", strconv.Itoa(int(edit)), strconv.FormatBool(shared), token)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	r := &Relay{cmd: cmd, endMark: endMark(token)}

	// Descriptors opened before a failure are left to tf's exit, which follows.
	var report, out *os.File
	r.report, report, err = os.Pipe()
	if err != nil {
		return nil, err
	}
	out, r.Stdout, err = channelLike(stdout)
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = []*os.File{report, out}
	r.Stderr = r.Stdout
	if !shared {
		out, r.Stderr, err = channelLike(stderr)
		if err != nil {
			return nil, err
		}
		cmd.ExtraFiles = append(cmd.ExtraFiles, out)
	}
	err = cmd.Start()
	closeAll(cmd.ExtraFiles...)
	return r, err
}

// endMark starts with a byte that text does not have, so that no prompt is held
// back for looking like its start.
func endMark(token string) string { return "\x00" + token }

// Wait returns once all of the engine's output is delivered. The engine must have ended.
func (r *Relay) Wait() Relayed {
	// These steps fail only if the relay was killed, which costs hints and nothing else.
	_, _ = r.Stdout.WriteString(r.endMark)
	if r.Stderr != r.Stdout {
		_, _ = r.Stderr.WriteString(r.endMark)
	}
	var seen Relayed
	_ = gob.NewDecoder(r.report).Decode(&seen)
	closeAll(r.Stdout, r.Stderr, r.report)
	go r.cmd.Wait() //nolint:errcheck // it ends with the last process that holds its pipes
	return seen
}

// channelLike opens a pipe, or a pseudo-terminal as wide as f if f is a
// terminal, since the engine wraps its text to the width.
func channelLike(f *os.File) (read, write *os.File, err error) {
	if !term.IsTerminal(int(f.Fd())) {
		return os.Pipe()
	}
	read, write, err = pty.Open()
	if err != nil {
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
	// StartRelay wrote the arguments.
	edit, _ := strconv.Atoi(os.Args[1])
	shared, _ := strconv.ParseBool(os.Args[2])
	mark := endMark(os.Args[3])

	sources := []*os.File{os.NewFile(stdoutFD, "stdout")}
	var out, errOut Relayed
	var pumps sync.WaitGroup
	if !shared {
		stderr := os.NewFile(stderrFD, "stderr")
		sources = append(sources, stderr)
		pumps.Go(func() { errOut = pump(os.Stderr, upTo(mark, stderr), Edit(edit)&HoldStale) })
	}
	out = pump(os.Stdout, upTo(mark, sources[0]), Edit(edit))
	pumps.Wait()

	// Whoever reads tf's output waits for its last holder, so let go before tf can end.
	closeAll(os.Stdout, os.Stderr)
	_ = gob.NewEncoder(os.NewFile(reportFD, "report")).Encode(Relayed{ // fails if tf was killed
		Cited:  append(out.Cited, errOut.Cited...),
		Broken: out.Broken || errOut.Broken,
		Stale:  append(out.Stale, errOut.Stale...),
	})

	// A background process that still writes must not die of a broken pipe.
	for _, source := range sources {
		pumps.Go(func() { _, _ = io.Copy(io.Discard, source) })
	}
	pumps.Wait()
	return 0
}
