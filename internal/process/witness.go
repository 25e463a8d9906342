package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
)

// A witness tells a signal sent to tf's process group, which the engine has
// received too, from one sent to tf alone, which tf must pass on. Nothing in
// the signal says which it is, and a second Ctrl-C makes the engine abandon
// its state. The witness is a member of the group that echoes bytes and dies
// of any signal: if it still answers, the signal was for tf alone.
type witness struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out io.Reader
}

func witnessMain() int {
	// A blocking read on the main thread, which is the one that the kernel
	// gives a signal to, cannot return before that signal is handled.
	var b [1]byte
	for {
		if _, err := os.Stdin.Read(b[:]); err != nil {
			return 0
		}
		if _, err := os.Stdout.Write(b[:]); err != nil {
			return 1
		}
	}
}

func startWitness() (*witness, error) {
	cmd, err := Helper("witness")
	if err != nil {
		return nil, err
	}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &witness{cmd, in, out}, nil
}

func (w *witness) alive() bool {
	var b [1]byte
	if _, err := w.in.Write(b[:]); err != nil {
		return false
	}
	_, err := io.ReadFull(w.out, b[:])
	return err == nil
}

func (w *witness) stop() {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait() // it ends by a signal either way
}
