package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize is what a Secret can hold, and so about all that Helm can store of a release.
const maxFileSize = 1 << 20

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxFileSize>>20)

// A file is the text of one that the user named, and the Field that stands for all of it.
type file struct {
	text []byte
	root Field
}

// openFile reads a text file. A relative name starts at dir.
func openFile(dir, name string) (file, error) {
	path := resolve(dir, name)
	root := Field{file: name, dir: filepath.Dir(path)}
	saved, err := readFile(path)
	if err != nil {
		return file{}, root.Errorf("%w", err)
	}
	return decodeFile(saved, root)
}

// decodeFile follows a byte order mark, and changes nothing else. What a line ending or a
// stray byte means is up to the library that reads the text, as it was under UDS CLI.
func decodeFile(saved []byte, root Field) (file, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil || bytes.ContainsRune(text, 0) {
		return file{}, root.Errorf("it is not text in UTF-8, or in UTF-16 with a byte order mark")
	}
	return file{text, root}, nil
}

// readFile returns errors that do not name the path.
func readFile(path string) ([]byte, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = opened.Close() }()

	text, err := io.ReadAll(io.LimitReader(opened, maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, errTooLarge
	}
	return text, withoutPath(err)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
