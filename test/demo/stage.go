package main

import (
	"context"
	"fmt"
	"io"

	"github.com/tapguard/tapguard/test/bed"
)

// A stage narrates and runs steps. After one fails, it skips the rest.
type stage struct {
	ctx    context.Context
	shell  *bed.Shell
	out    io.Writer
	colour bool
	err    error
}

func (s *stage) do(step func() error) {
	if s.err == nil {
		s.err = step()
	}
}

func (s *stage) print(style, text string) {
	if s.colour {
		text = "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	s.do(func() error {
		_, err := fmt.Fprintf(s.out, "\n%s\n", text)
		return err
	})
}

func (s *stage) say(text string) { s.print("1;35", "# "+text) }

// show prints a command and its output, and expects it to exit with code.
func (s *stage) show(code int, command string) {
	s.print("1", "$ "+command)
	s.do(func() error {
		cmd := s.shell.Command(s.ctx, workDir, command)
		cmd.Stdout, cmd.Stderr = s.out, s.out
		if err := cmd.Run(); cmd.ProcessState == nil {
			return err
		}
		if got := cmd.ProcessState.ExitCode(); got != code {
			return fmt.Errorf("%s exited %d, not %d", command, got, code)
		}
		return nil
	})
}
