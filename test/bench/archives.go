package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/tapguard/tapguard/test/bed"
)

const big, small = 2e9, 2e6

func bigZst(b *bench) (contest, error) {
	return contest{
		subject:  command{"big", check},
		baseline: command{"big", "zstd -dc ../../big.tar.zst"},
		reset:    b.forget,
		check:    func(s sample) string { return fmt.Sprintf("%d kB written", s.Written/1e3) },
	}, errors.Join(bed.Link(filepath.Join(b.Dir, "bin"), "zstd"), b.archives(".tar.zst"))
}

func bigZstAgain(b *bench) (contest, error) {
	return contest{subject: command{"big", check}, baseline: command{"small", check}}, b.archives(".tar.zst")
}

func bigTar(b *bench) (contest, error) {
	return contest{subject: command{"big", check}, baseline: command{"small", check}, reset: b.forget}, b.archives(".tar")
}

// archives plans the create of a big and of a small package, in directories of
// those names. Rows share the archives.
func (b *bench) archives(extension string) error {
	for name, size := range map[string]int64{"big": big, "small": small} {
		path := filepath.Join(b.Dir, name+extension)
		if _, err := os.Stat(path); err != nil {
			if err := writePackage(path, size); err != nil {
				return err
			}
		}
		if err := b.configure(name, fmt.Sprintf("resource \"uds_package\" \"p\" {\n  source = \"../../%s\"\n}\n", name+extension)); err != nil {
			return err
		}
		if err := b.plan(name); err != nil {
			return err
		}
	}
	return nil
}

// writePackage writes 40 incompressible layers, as real ones are, and then the files
// of a real package, whose zarf.yaml comes last. Half of the layers are images. The others
// are repositories inside components' archives, which tf looks into for values files.
func writePackage(path string, size int64) (err error) {
	packed, err := os.ReadFile(bed.Package("podinfo", "1.0.0"))
	if err != nil {
		return err
	}
	original, err := zstd.DecodeTo(nil, packed)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	var w io.Writer = file
	if strings.HasSuffix(path, ".zst") {
		encoder, _ := zstd.NewWriter(file) // only options can fail
		defer func() { err = errors.Join(err, encoder.Close()) }()
		w = encoder
	}

	const layers = 40
	archive, noise := tar.NewWriter(w), rand.NewChaCha8([32]byte{})
	for i := range layers {
		if i%2 == 0 {
			err = writeNoise(archive, fmt.Sprintf("images/blobs/sha256/%064x", i), noise, size/layers)
		} else {
			err = writeComponent(archive, fmt.Sprint("repo", i), noise, size/layers)
		}
		if err != nil {
			return err
		}
	}
	if err := archive.Flush(); err != nil {
		return err
	}
	_, err = w.Write(original)
	return err
}

func writeNoise(archive *tar.Writer, name string, noise io.Reader, size int64) error {
	if err := archive.WriteHeader(&tar.Header{Name: name, Size: size}); err != nil {
		return err
	}
	_, err := io.CopyN(archive, noise, size)
	return err
}

func writeComponent(archive *tar.Writer, name string, noise io.Reader, size int64) error {
	var component bytes.Buffer
	inner := tar.NewWriter(&component)
	if err := errors.Join(writeNoise(inner, name+"/repos/pack", noise, size), inner.Close()); err != nil {
		return err
	}
	return writeNoise(archive, "components/"+name+".tar", &component, int64(component.Len()))
}
