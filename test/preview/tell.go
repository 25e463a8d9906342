package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/live"
)

// told is all that tf gave out about a plan.
type told struct {
	report []byte            // the JSON
	others map[string][]byte // the other formats, stderr, and the files that it left in its home
}

// replay puts a recording's objects into a new cluster, and has tf judge the recorded plan.
func replay(ctx context.Context, recording string) (told, error) {
	zarf, versionErr := os.ReadFile(filepath.Join(recording, "zarf.version"))
	before, readErr := live.Read(filepath.Join(recording, "before.jsonl"))
	if err := errors.Join(versionErr, readErr); err != nil {
		return told{}, err
	}
	// The provider never runs here. tf only asks its binary which Zarf it holds.
	shell, err := bed.NewShell(ctx, func(dir string) (string, error) { return bed.MirrorWithZarf(dir, string(zarf)) })
	if err != nil {
		return told{}, err
	}
	defer shell.Close()
	cluster, err := live.Connect(shell.Cluster.Kubeconfig)
	if err != nil {
		return told{}, err
	}
	err = errors.Join(
		cluster.Restore(ctx, before),
		os.CopyFS(filepath.Join(shell.Dir, "work"), os.DirFS(recording)),
		shell.Write("work", map[string]string{"versions.tf": bed.Versions}),
		shell.Run(ctx, "work", "mkdir ../home; tofu init"),
	)
	if err != nil {
		return told{}, err
	}
	return tell(ctx, shell)
}

// tell runs tf on the plan, in each format.
func tell(ctx context.Context, shell *bed.Shell) (told, error) {
	home := filepath.Join(shell.Dir, "home")
	shell.Env = append(shell.Env, "HOME="+home)
	said := told{others: map[string][]byte{}}
	for _, format := range []string{"json", "text", "markdown"} {
		var stdout, stderr bytes.Buffer
		cmd := shell.Command(ctx, "work", "tf guard check -show-values -format="+format+" plan.json")
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		const blocked = 3
		if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != blocked {
			return told{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
		}
		said.others["stderr with "+format] = stderr.Bytes()
		if format == "json" {
			said.report = stdout.Bytes()
		} else {
			said.others[format] = stdout.Bytes()
		}
	}
	err := filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			said.others[path], err = os.ReadFile(path)
		}
		return err
	})
	return said, err
}
