package engine

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// A Dialog says what the engine would have said in the gaps between tf's steps:
// its prompts, and the lines below a plan. Scripts match this text, so it is the
// engine's to the byte, and goes to stdout as the engine's does.
type Dialog struct {
	In, Out *os.File
	Release Release
	Colour  bool
}

const (
	reset = "\x1b[0m"
	bold  = "\x1b[1m"
	grey  = "\x1b[90m"
)

func (d Dialog) paint(code string) string {
	if d.Colour {
		return code
	}
	return ""
}

// A Question is one prompt.
type Question struct {
	Query, Description string
	// Secret answers are not echoed.
	Secret bool
}

// Ask prints the question and returns the answer, or the context's cause.
func (d Dialog) Ask(ctx context.Context, q Question) (string, error) {
	var b strings.Builder
	b.WriteString(d.paint(reset+bold) + q.Query + d.paint(reset) + "\n")
	if q.Description != "" {
		for line := range strings.Lines(q.Description) {
			b.WriteString("  " + strings.TrimRight(line, "\r\n") + "\n")
		}
		b.WriteString("\n")
	}
	b.WriteString("  " + d.paint(bold) + "Enter a value:" + d.paint(reset) + " " + d.paint(reset))
	if _, err := io.WriteString(d.Out, b.String()); err != nil {
		return "", err
	}

	read := d.readLine
	if fd := int(d.In.Fd()); q.Secret && term.IsTerminal(fd) {
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer term.Restore(fd, state) //nolint:errcheck // for an interrupt, which leaves the read pending
		read = func() ([]byte, error) {
			defer d.println("")
			return term.ReadPassword(fd)
		}
	}
	var answer []byte
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		d.println("")
		return "", context.Cause(ctx)
	case err := <-done:
		if err != nil {
			return "", err
		}
		d.println("")
		return strings.TrimRightFunc(string(answer), unicode.IsSpace), nil
	}
}

// readLine reads byte by byte, since what follows the line is for the engine to read.
func (d Dialog) readLine() ([]byte, error) {
	var line []byte
	next := make([]byte, 1)
	for {
		_, err := io.ReadFull(d.In, next)
		if err != nil || next[0] == '\n' {
			return line, err
		}
		line = append(line, next[0])
	}
}

// println carries on after a failed write, as the engine does.
func (d Dialog) println(text string) { _, _ = fmt.Fprintln(d.Out, text) }
