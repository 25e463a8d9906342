package bed

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"regexp"

	"github.com/klauspost/compress/zstd"
)

var metadataName = regexp.MustCompile(`(?m)^metadata:\n  name: .*$`)

// Alias copies the .tar.zst package from to the file to, under another name.
// Deploying the copy leaves what UDS CLI's name override leaves: the package's
// own releases and checksum, in a record that calls it name throughout.
func Alias(from, to, name string) error {
	packed, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	unpacked, err := zstd.DecodeTo(nil, packed)
	if err != nil {
		return err
	}
	var renamed bytes.Buffer
	in, out := tar.NewReader(bytes.NewReader(unpacked)), tar.NewWriter(&renamed)
	for {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			return errors.Join(out.Close(), os.WriteFile(to, zstd.EncodeTo(nil, renamed.Bytes()), 0o600))
		} else if err != nil {
			return err
		}
		body, err := io.ReadAll(in)
		if err != nil {
			return err
		}
		if header.Name == "zarf.yaml" {
			body = metadataName.ReplaceAllLiteral(body, []byte("metadata:\n  name: "+name))
			header.Size = int64(len(body))
		}
		if err := out.WriteHeader(header); err != nil {
			return err
		}
		if _, err := out.Write(body); err != nil {
			return err
		}
	}
}
