package shadow

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// ErrHoldsState marks an error after which the shadow must be kept.
var ErrHoldsState = errors.New("it is state, so tf keeps it there until you move it")

// Settle moves what was written in the shadow, by the engine or by a provider that
// could not be hosted, to where it would have been without tf. It must
// follow every command that ran there.
func (t *Tree) Settle() error { return t.settle(true) }

// Salvage is Settle for the shadow at home of a run that was killed. Its files
// may be stale, so they replace nothing, and only state is worth an error.
func Salvage(home string) error {
	t, err := open(home)
	if err != nil {
		return nil //nolint:nilerr // without a journal, no engine has run there
	}
	if err := t.settle(false); errors.Is(err, ErrHoldsState) {
		return err
	}
	return nil
}

func (t *Tree) settle(replace bool) error {
	j := t.journal
	var errs []error
	if j.State != "" {
		errs = append(errs, t.finishUnlock(j.State))
	}
	root := t.Path("/")
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		original := filepath.Join("/", path[len(root):])
		switch {
		case err != nil:
			errs = append(errs, err)
		case entry.IsDir():
			if !j.Dirs[original] && !exists(original) {
				errs = append(errs, os.Mkdir(original, 0o755)) // as a provider makes them
			}
		case !j.Written[original]:
			errs = append(errs, moveBack(path, original, entry.Type(), replace, original == j.State))
		}
		return nil // go on: state may come after a file that fails
	})
	return errors.Join(errs...)
}

func moveBack(path, original string, kind fs.FileMode, replace, isState bool) error {
	target := ""
	if kind == fs.ModeSymlink {
		target, _ = os.Readlink(path)
		if target == original {
			return nil // one of the shadow's own links
		}
	} else if !kind.IsRegular() {
		return nil // a socket or the like, whose owner has gone
	}
	isState = isState || strings.Contains(filepath.Base(original), ".tfstate")
	err := os.ErrExist
	if replace && !isState || !exists(original) {
		err = move(path, original, target)
	}
	switch {
	case err == nil:
		return nil
	case isState:
		return fmt.Errorf("cannot move %s to %s: %w; %w", path, original, err, ErrHoldsState)
	default:
		return fmt.Errorf("cannot write %s, which the plan made: %w", original, err)
	}
}

// move renames a file or a link to target, also across file systems.
func move(from, to, target string) error {
	err := os.Rename(from, to)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	beside := fmt.Sprintf("%s.tapguard-%d", to, os.Getpid())
	if target != "" {
		err = os.Symlink(target, beside)
	} else {
		err = copyFile(from, beside)
	}
	if err == nil {
		err = os.Rename(beside, to)
	}
	if err != nil {
		_ = os.Remove(beside) // a partial copy, if any
		return err
	}
	return os.Remove(from)
}

func copyFile(from, to string) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close() //nolint:errcheck // only read
	info, err := src.Stat()
	if err != nil {
		return err
	}
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Sync(), dst.Close())
}
