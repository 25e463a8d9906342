package tfconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher"
)

const (
	mebibyte      = 1 << 20
	maxRuleSize   = 4 * mebibyte
	maxConfigSize = 64 * mebibyte
)

// readFile reads name, which is absolute or relative to dir.
func readFile(dir, name string, limit int64) (patcher.File, error) {
	text, err := readAtMost(resolve(dir, name), limit)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // its path is the absolute one
	}
	if err != nil {
		return patcher.File{}, fmt.Errorf("%s: %w", name, err)
	}
	return patcher.File{Name: name, Text: text}, nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	// The size is only a hint: a pipe has none.
	text := bytes.NewBuffer(make([]byte, 0, min(info.Size(), limit)+bytes.MinRead))
	if _, err := text.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
		return nil, err
	}
	if int64(text.Len()) > limit {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", limit/mebibyte)
	}
	return text.Bytes(), nil
}

// readChecked reads the files that are within the limits, and reports the others.
func readChecked(dir string, names []string, limit int64) ([]patcher.File, hcl.Diagnostics) {
	var files []patcher.File
	var diags hcl.Diagnostics
	for _, name := range names {
		f, err := readFile(dir, name, limit)
		if err != nil {
			diags = diags.Extend(failure("Cannot read a file", err))
		} else if problems := f.Check(); problems != nil {
			diags = diags.Extend(problems)
		} else {
			files = append(files, f)
		}
	}
	return files, diags
}

func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	// Not filepath.Join: where dir is reached through a link, ".." is not lexical.
	return dir + string(filepath.Separator) + name
}

func failure(summary string, err error) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: err.Error() + "."}}
}
