package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tapguard/tapguard/test/bed"
)

// sandbox hands the cluster to the user, in a shell of their own, and returns when that shell ends.
func sandbox(ctx context.Context, shell *bed.Shell, in io.Reader, out io.Writer) error {
	fmt.Fprintf(out, "\nThis shell has tf, tofu, kubectl and helm, and reaches only the demo's cluster.\n"+
		"Follow %s, or try things of your own.\n"+
		"Type exit to stop the cluster and delete these files.\n\n", bed.Path("docs", "tutorial.md"))

	// Without --norc, a start-up file could point KUBECONFIG at a cluster that matters.
	cmd := exec.CommandContext(ctx, "bash", "--norc")
	cmd.Dir = filepath.Join(shell.Dir, workDir)
	cmd.Env = append([]string{"PS1=sandbox$ ", "TERM=" + os.Getenv("TERM"), "LANG=" + os.Getenv("LANG")}, shell.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, out

	// The shell ends with the code of the user's last command, which may well be a refusal.
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return nil
	}
	return err
}
