package zarf

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"github.com/tapguard/tapguard/test/bed"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ambient is the test's own environment, with little patience.
var ambient = Env{Dir: ".", Getenv: os.Getenv, Patience: time.Second}

// outcomeOf returns "NAME VERSION" of the package at l, or the error.
func outcomeOf(ctx context.Context, r *SourceReader, l Location) string {
	o := r.ReadAll(ctx, []Location{l}, nil)[l]
	if o.Err != nil {
		return o.Err.Error()
	}
	return o.Package.Metadata.Name + " " + o.Package.Metadata.Version
}

func zarfYAML(name string) string { return "metadata: {name: " + name + ", version: '1.10'}\n" }

// tarOf makes an archive of pairs of name and content.
func tarOf(t testing.TB, files ...string) []byte {
	t.Helper()
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for i := 0; i < len(files); i += 2 {
		must(t, w.WriteHeader(&tar.Header{Name: files[i], Size: int64(len(files[i+1]))}))
		_, err := io.WriteString(w, files[i+1])
		must(t, err)
	}
	must(t, w.Close())
	return b.Bytes()
}

func compressed(t testing.TB, data []byte) []byte {
	t.Helper()
	w, err := zstd.NewWriter(nil)
	must(t, err)
	return w.EncodeAll(data, nil)
}

func built(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile(bed.Package("podinfo", "1.0.0"))
	must(t, err)
	return data
}

func TestArchives(t *testing.T) {
	plain := tarOf(t, "images/blob", strings.Repeat("x", 5000), "zarf.yaml", zarfYAML("a"))
	badChecksum := compressed(t, plain)
	badChecksum[len(badChecksum)-1]++
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"made by Zarf":     {built(t), "podinfo 1.0.0"},
		"tar":              {plain, "a 1.10"},
		"leading dot":      {tarOf(t, "./zarf.yaml", zarfYAML("a")), "a 1.10"},
		"the last counts":  {tarOf(t, "zarf.yaml", zarfYAML("a"), "zarf.yaml", zarfYAML("b")), "b 1.10"},
		"only at the top":  {tarOf(t, "components/zarf.yaml", zarfYAML("a")), "the archive holds no zarf.yaml"},
		"empty":            {nil, "the archive holds no zarf.yaml"},
		"text":             {[]byte("version https://git-lfs.github.com/spec/v1\n"), errDamaged.Error()},
		"truncated tar":    {plain[:3000], errDamaged.Error()},
		"bad checksum":     {badChecksum, errDamaged.Error()},
		"huge window":      {[]byte{0x28, 0xb5, 0x2f, 0xfd, 0, 0xa0, 1, 0, 0}, "the archive's zstd window is past the limit of 128 MiB"},
		"huge zarf.yaml":   {compressed(t, tarOf(t, "zarf.yaml", strings.Repeat("#", maxDefinitionSize+1))), errDefinitionSize.Error()},
		"skippable header": {append([]byte{0x50, 0x2a, 0x4d, 0x18, 0, 0, 0, 0}, built(t)...), "podinfo 1.0.0"},
	} {
		path := filepath.Join(t.TempDir(), "package.tar.zst")
		must(t, os.WriteFile(path, c.data, 0o600))
		if got := outcomeOf(t.Context(), new(SourceReader), Location{File: path}); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestNoPartOfAnArchivePasses(t *testing.T) {
	whole := built(t)
	for size := len(whole) - 1; size > 0; size -= 37 {
		if _, err := scanArchive(t.Context(), io.NewSectionReader(bytes.NewReader(whole), 0, int64(size))); err == nil {
			t.Errorf("the first %d of %d bytes pass", size, len(whole))
		}
	}
}

func TestWhatIsNoArchive(t *testing.T) {
	dir := t.TempDir()
	must(t, unix.Mkfifo(filepath.Join(dir, "fifo.tar"), 0o600))
	must(t, os.Symlink("loop.tar", filepath.Join(dir, "loop.tar")))
	for name, want := range map[string]string{
		"gone.tar": "the file does not exist",
		".":        "it is not a regular file",
		"fifo.tar": "it is not a regular file",
		"loop.tar": "the file cannot be opened: too many levels of symbolic links",
	} {
		if got := outcomeOf(t.Context(), new(SourceReader), Env{Dir: dir, Getenv: os.Getenv}.Locate(name, Pull{})); got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
}

type countingReader struct {
	io.ReaderAt
	read atomic.Int64
}

func (c *countingReader) ReadAt(p []byte, off int64) (int, error) {
	c.read.Add(int64(len(p)))
	return c.ReaderAt.ReadAt(p, off)
}

func TestTarIsSoughtThrough(t *testing.T) {
	data := tarOf(t, "images/blob", strings.Repeat("x", 8<<20), "zarf.yaml", zarfYAML("a"))
	file := &countingReader{ReaderAt: bytes.NewReader(data)}
	_, err := scanArchive(t.Context(), io.NewSectionReader(file, 0, int64(len(data))))
	must(t, err)
	if n := file.read.Load(); n > 4096 {
		t.Errorf("read %d bytes", n)
	}
}

func TestLocalPathOverride(t *testing.T) {
	t.Setenv(overrideVariable, "cache")
	// The digests are those of sha1sum.
	for source, want := range map[string]string{
		"oci://host/pk/podinfo:1.0.0": "c97c00bcf1a773a4f0fba1ecf1b51fe49edc783d",
		"../packages/podinfo.tar":     "9b0d52e20f02f1b2cbe6bdef52ad39dff75b2834",
	} {
		l := Env{Dir: "/stack", Getenv: os.Getenv}.Locate(source, Pull{Architecture: "amd64"})
		if want := "/stack/cache/zarf-package-" + want + ".tar.zst"; l.File != want {
			t.Errorf("%s is at %s, want %s", source, l.File, want)
		}
		if got := outcomeOf(t.Context(), new(SourceReader), l); got != "UDS_LOCAL_PATH_OVERRIDE redirects it, and the file does not exist" {
			t.Error(got)
		}
	}
}

func TestOnlyAnUnchangedArchiveIsRemembered(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	l := Location{File: filepath.Join(home, "big.tar.zst")}
	// Every version has one size, one inode and one time of modification.
	write := func(name string) {
		padding := append([]byte{0x50, 0x2a, 0x4d, 0x18, 0, 0, 0, 1}, make([]byte, worthKeeping)...)
		var b bytes.Buffer
		w, err := zstd.NewWriter(&b, zstd.WithEncoderPadding(1024))
		must(t, err)
		_, err = w.Write(tarOf(t, "zarf.yaml", zarfYAML(name)))
		must(t, err)
		must(t, w.Close())
		must(t, os.WriteFile(l.File, append(padding, b.Bytes()...), 0o600))
		must(t, os.Chtimes(l.File, time.Unix(1, 0), time.Unix(1, 0)))
	}
	// With this context, an archive can be remembered but not read.
	noReading, cancel := context.WithCancel(t.Context())
	cancel()

	r := new(SourceReader)
	write("a")
	for deadline := time.Now().Add(10 * time.Second); outcomeOf(noReading, r, l) != "a 1.10"; {
		if got := outcomeOf(t.Context(), r, l); got != "a 1.10" || time.Now().After(deadline) {
			t.Fatalf("never remembered: %s", got)
		}
	}
	if got := outcomeOf(noReading, new(SourceReader), l); got != "a 1.10" {
		t.Errorf("the next run reads it again: %s", got)
	}
	for _, name := range []string{"b", "c"} {
		write(name)
		if got := fmt.Sprint(outcomeOf(t.Context(), r, l), ", ", outcomeOf(t.Context(), new(SourceReader), l)); got != name+" 1.10, "+name+" 1.10" {
			t.Errorf("after a swap for %s: %s", name, got)
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(built(f))
	f.Add(tarOf(f, "zarf.yaml", zarfYAML("a")))
	f.Fuzz(func(t *testing.T, data []byte) {
		pkg, err := scanArchive(t.Context(), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		if err == nil && pkg.Package.Metadata.Name == "" {
			t.Error("a package without a name passes")
		}
	})
}
