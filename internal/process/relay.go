package process

import (
	"crypto/rand"
	"encoding/gob"
	"errors"
	"io"
	"os"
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
// line of output, with resources created and not yet in state. For the same
// reason tf keeps the read ends too, and takes over if the process is killed.
type Relay struct {
	// Stdout and Stderr are for the engine. Each is a terminal if tf's own is,
	// and they are one file if tf's are, which keeps their order.
	Stdout, Stderr *os.File

	// killed is closed if the process ends without a report.
	killed chan struct{}
	seen   chan Relayed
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
	r := &Relay{killed: make(chan struct{}), seen: make(chan Relayed, 1), endMark: endMark(token)}

	// Descriptors opened before a failure are left to tf's exit, which follows.
	report, reportWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	job := relayJob{stdout: stdout, stderr: stderr, edit: edit, endMark: r.endMark}
	job.engineOut, r.Stdout, err = channelLike(stdout)
	if err != nil {
		return nil, err
	}
	r.Stderr = r.Stdout
	if !shared {
		job.engineErr, r.Stderr, err = channelLike(stderr)
		if err != nil {
			return nil, err
		}
	}
	cmd.ExtraFiles = append([]*os.File{reportWriter}, job.sources()...)
	err = cmd.Start()
	closeAll(reportWriter)
	if err != nil {
		return nil, err
	}
	go cmd.Wait() //nolint:errcheck // it ends with the last process that holds its pipes
	go r.standBy(report, job)
	return r, nil
}

// standBy waits for the process's report, and does the rest of its job if none comes.
func (r *Relay) standBy(report *os.File, job relayJob) {
	defer closeAll(append(job.sources(), report)...)
	var seen Relayed
	if gob.NewDecoder(report).Decode(&seen) == nil {
		r.seen <- seen
		return
	}
	close(r.killed)
	r.seen <- job.carry()
	job.discardRest()
}

// endMark starts with a byte that text does not have, so that no prompt is held
// back for looking like its start.
func endMark(token string) string { return "\x00" + token }

// Wait returns once all of the engine's output is delivered. The engine must have ended.
func (r *Relay) Wait() Relayed {
	defer closeAll(r.Stdout, r.Stderr)
	r.markEnd()
	select {
	case seen := <-r.seen:
		return seen
	case <-r.killed:
		go r.markEnd() // the process may have read the first mark
		return <-r.seen
	}
}

// markEnd ignores failures, which leave nobody waiting for the mark.
func (r *Relay) markEnd() {
	_, _ = r.Stdout.WriteString(r.endMark)
	if r.Stderr != r.Stdout {
		_, _ = r.Stderr.WriteString(r.endMark)
	}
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
	job := relayJob{stdout: os.Stdout, stderr: os.Stderr, edit: Edit(edit), endMark: endMark(os.Args[3])}
	job.engineOut = os.NewFile(stdoutFD, "stdout")
	if !shared {
		job.engineErr = os.NewFile(stderrFD, "stderr")
	}
	seen := job.carry()

	// Whoever reads tf's output waits for its last holder, so let go before tf can end.
	closeAll(os.Stdout, os.Stderr)
	_ = gob.NewEncoder(os.NewFile(reportFD, "report")).Encode(seen) // fails if tf was killed
	job.discardRest()
	return 0
}

// A relayJob is the copying that a relay does.
type relayJob struct {
	// engineErr is nil if the engine writes both of its streams to engineOut.
	engineOut, engineErr *os.File
	stdout, stderr       *os.File
	edit                 Edit
	endMark              string
}

func (j relayJob) sources() []*os.File {
	if j.engineErr == nil {
		return []*os.File{j.engineOut}
	}
	return []*os.File{j.engineOut, j.engineErr}
}

// carry copies the engine's output up to the end mark.
func (j relayJob) carry() Relayed {
	var errOut Relayed
	var pumps sync.WaitGroup
	if j.engineErr != nil {
		pumps.Go(func() { errOut = pump(j.stderr, upTo(j.endMark, j.engineErr), j.edit&HoldStale) })
	}
	out := pump(j.stdout, upTo(j.endMark, j.engineOut), j.edit)
	pumps.Wait()
	return Relayed{
		Cited:  append(out.Cited, errOut.Cited...),
		Broken: out.Broken || errOut.Broken,
		Stale:  append(out.Stale, errOut.Stale...),
	}
}

// discardRest keeps a background process that still writes from dying of a broken pipe.
func (j relayJob) discardRest() {
	var readers sync.WaitGroup
	for _, source := range j.sources() {
		readers.Go(func() { _, _ = io.Copy(io.Discard, source) })
	}
	readers.Wait()
}
