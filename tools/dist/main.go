// Command dist builds the release archives and their checksums into dist/.
// Run it through make dist. The same sources, version and Go release give the
// same bytes on any machine.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	version := flag.String("version", "dev", "the version in the archives' names")
	ldflags := flag.String("ldflags", "", "arguments for the linker")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64"}
	}
	if err := release("dist", *version, *ldflags, targets); err != nil {
		log.Fatal(err)
	}
}

func release(dir, version, ldflags string, targets []string) error {
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o755)); err != nil {
		return err
	}
	var checksums []byte
	for _, target := range targets {
		system, architecture, _ := strings.Cut(target, "/")
		binary := filepath.Join(dir, "tf")
		build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", ldflags, "-o", binary, "./cmd/tf")
		build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture, "GOAMD64=v1", "GOARM64=v8.0")
		build.Stderr = os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("building for %s: %w", target, err)
		}
		archive, err := pack(binary, "LICENSE", "README.md")
		if err != nil {
			return err
		}
		name := fmt.Sprintf("tapguard_%s_%s_%s.tar.gz", version, system, architecture)
		if err := errors.Join(os.WriteFile(filepath.Join(dir, name), archive, 0o644), os.Remove(binary)); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "checksums.txt"), checksums, 0o644)
}

// pack returns a .tar.gz of a program and its documents, all at the top, with
// no trace of their owner, times or umask.
func pack(program string, documents ...string) ([]byte, error) {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	w := tar.NewWriter(compressed)
	for _, path := range append([]string{program}, documents...) {
		contents, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		header := tar.Header{Name: filepath.Base(path), Mode: 0o644, Size: int64(len(contents)), ModTime: time.Unix(0, 0)}
		if path == program {
			header.Mode = 0o755
		}
		if err := w.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := w.Write(contents); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressed.Close())
	return archive.Bytes(), err
}
