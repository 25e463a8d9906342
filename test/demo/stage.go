package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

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

// workDir is where the commands run, below the shell's directory.
const workDir = "prod"

// setUp gives the cluster what UDS CLI left of the bundle, and the directory the bundle and its packages.
func (s *stage) setUp() error {
	for _, name := range []string{"estate", "packages"} {
		if err := os.CopyFS(filepath.Join(s.shell.Dir, workDir, name), os.DirFS(bed.Data(name))); err != nil {
			return err
		}
	}
	if err := bed.Link(filepath.Join(s.shell.Dir, "bin"), "helm"); err != nil {
		return err
	}
	return s.shell.Cluster.Restore(s.ctx, bed.Data("estate", "deployed.json"))
}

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
