package zarf

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// maxWindow is the most that the zstd program accepts unasked. Zarf uses 8 MiB.
	maxWindow = 128 << 20
	// blocksInFlight is deep enough that the decoder's stages seldom wait for each
	// other. Its default, one block for each core, is a third slower on two cores.
	blocksInFlight = 16
)

var errDamaged = errors.New("the file is not a tar or tar.zst archive, or is truncated or corrupt")

// decoders are used again, because each takes twice the window in memory, however small the archive.
var decoders = sync.Pool{New: func() any {
	decoder, _ := zstd.NewReader(nil, // it fails only for a bad option
		zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderLowmem(false), zstd.WithDecoderConcurrency(blocksInFlight))
	return decoder
}}

// scanArchive finds the package in a tar, which it seeks through, or in a tar.zst,
// which it has to decompress to the end: zarf.yaml comes last. Content tells the two apart.
func scanArchive(ctx context.Context, file *io.SectionReader) (Contents, error) {
	start := make([]byte, zstd.HeaderMaxSize)
	n, _ := file.ReadAt(start, 0) // too short a file is found wanting below
	if new(zstd.Header).Decode(start[:n]) != nil {
		return scanTar(file)
	}
	zr := decoders.Get().(*zstd.Decoder)
	defer decoders.Put(zr)
	defer zr.Reset(nil) //nolint:errcheck // this ends its reading, and fails only if it is closed
	if err := zr.Reset(cancellable{ctx, file}); err != nil {
		return Contents{}, damaged(err)
	}
	contents, err := scanTar(zr)
	if err != nil {
		return Contents{}, err
	}
	// The checksum over all that was read comes after the tar's end.
	if _, err := io.Copy(io.Discard, zr); err != nil {
		return Contents{}, damaged(err)
	}
	return contents, nil
}

// scanTar goes on to the last entry, since a later one overwrites an earlier one of the same name when Zarf unpacks.
func scanTar(r io.Reader) (Contents, error) {
	var definition []byte
	files := newCollector()
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && definition == nil:
			return Contents{}, errors.New("the archive holds no zarf.yaml")
		case errors.Is(err, io.EOF):
			return files.complete(definition)
		case err != nil:
			return Contents{}, damaged(err)
		}
		name := strings.TrimPrefix(path.Clean("/"+header.Name), "/")
		switch {
		case name != definitionName:
			err = files.addEntry(name, header, seekable(r, archive, header))
		case header.Typeflag != tar.TypeReg:
			return Contents{}, errors.New("its zarf.yaml is not a regular file")
		case header.Size > maxDefinitionSize:
			return Contents{}, errDefinitionSize
		default:
			definition, err = io.ReadAll(archive)
		}
		if err != nil {
			return Contents{}, damaged(err)
		}
	}
}

// seekable returns the current entry of a tar: as a section of the file if it is not compressed, so that it can be skipped through.
func seekable(r io.Reader, archive *tar.Reader, header *tar.Header) io.Reader {
	file, plain := r.(*io.SectionReader)
	if !plain {
		return archive
	}
	at, _ := file.Seek(0, io.SeekCurrent) // that cannot fail
	return io.NewSectionReader(file, at, header.Size)
}

// addEntry takes from one entry of an archive what bears on values.
func (c *collector) addEntry(name string, header *tar.Header, content io.Reader) (err error) {
	component, isComponent := componentOf(name)
	switch {
	case header.Typeflag != tar.TypeReg:
	case isComponent:
		// If it is the outer archive that is damaged, that shows at its next entry.
		files, err := scanComponent(content)
		c.addComponent(component, files, componentError(err))
	case slices.Contains(topFiles, name):
		c.files.ByName[name], err = readFile(content, header.Size, maxValuesFile)
	case slices.Contains(signatureFiles, name):
		c.files.Signed = true
	}
	return err
}

// complete returns what a whole archive holds. A component without files has no entry in it.
func (c *collector) complete(definition []byte) (Contents, error) {
	contents, err := parseDefinition(definition)
	if err != nil {
		return Contents{}, err
	}
	for _, component := range contents.Package.Components {
		if _, seen := c.files.Components[component.Name]; !seen {
			c.addComponent(component.Name, nil, nil)
		}
	}
	return c.attach(contents), nil
}

func damaged(err error) error {
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return fmt.Errorf("the archive's zstd window is past the limit of %d MiB", maxWindow>>20)
	}
	return errDamaged
}

// cancellable is a reader that fails once its context is done.
type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}
