package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func TestArchivesDependOnContentsAlone(t *testing.T) {
	archive := func(mode fs.FileMode, modified time.Time) []byte {
		program := filepath.Join(t.TempDir(), "tf")
		if err := errors.Join(os.WriteFile(program, []byte("#!/bin/sh\necho ran\n"), mode), os.Chtimes(program, modified, modified)); err != nil {
			t.Fatal(err)
		}
		packed, err := pack(program)
		if err != nil {
			t.Fatal(err)
		}
		return packed
	}
	first := archive(0o600, time.Unix(1e9, 0))
	if !bytes.Equal(first, archive(0o755, time.Now())) {
		t.Error("a file's place, mode or time changed the archive")
	}

	unpack := exec.Command("sh", "-c", "tar -xzf - && ./tf")
	unpack.Dir, unpack.Stdin = t.TempDir(), bytes.NewReader(first)
	if out, err := unpack.CombinedOutput(); err != nil || string(out) != "ran\n" {
		t.Errorf("running the unpacked program: %q, %v", out, err)
	}
}
