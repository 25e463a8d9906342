package zarf

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"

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

// scanArchive finds the package in a tar, which it seeks through, or in a tar.zst,
// which it has to decompress to the end: zarf.yaml comes last. Content tells the two apart.
func scanArchive(ctx context.Context, file *io.SectionReader) (Contents, error) {
	start := make([]byte, zstd.HeaderMaxSize)
	n, _ := file.ReadAt(start, 0) // too short a file is found wanting below
	if new(zstd.Header).Decode(start[:n]) != nil {
		return scanTar(file)
	}
	zr, err := zstd.NewReader(cancellable{ctx, file},
		zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderLowmem(false), zstd.WithDecoderConcurrency(blocksInFlight))
	if err != nil {
		return Contents{}, damaged(err)
	}
	defer zr.Close()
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

// scanTar goes on to the last entry, since a later zarf.yaml overwrites an earlier one when Zarf unpacks.
func scanTar(r io.Reader) (Contents, error) {
	var definition *bytes.Buffer
	for tr := tar.NewReader(r); ; {
		header, err := tr.Next()
		switch {
		case err == io.EOF && definition == nil:
			return Contents{}, errors.New("the archive holds no zarf.yaml")
		case err == io.EOF:
			return parseDefinition(definition.Bytes())
		case err != nil:
			return Contents{}, damaged(err)
		case path.Clean("/"+header.Name) != "/"+definitionName:
			continue
		case header.Typeflag != tar.TypeReg:
			return Contents{}, errors.New("its zarf.yaml is not a regular file")
		case header.Size > maxDefinitionSize:
			return Contents{}, errDefinitionSize
		}
		definition = new(bytes.Buffer)
		if _, err := definition.ReadFrom(tr); err != nil {
			return Contents{}, damaged(err)
		}
	}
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
