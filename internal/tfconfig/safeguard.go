package tfconfig

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// WhenUnlocked calls f while it holds the engine's lock on a local state file.
// It does nothing if there is no such file, or if another run holds the lock.
func WhenUnlocked(state string, f func(*os.File) error) error {
	file, err := os.OpenFile(state, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	lockErr := syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK})
	if lockErr == nil {
		err = f(file)
	}
	return errors.Join(err, file.Close())
}

// Safeguard keeps a local state file whole through a second interrupt.
//
// The engine writes state by truncating the file and filling it again. After
// one interrupt it does so at every change, and the second makes it exit without
// waiting for that, which now and then leaves the file empty. So once ctx is
// done, each whole version of the file is remembered. Call the returned function
// when the engine has ended: it puts the last one back if need be, and says so.
func Safeguard(ctx context.Context, state string) func() (bool, error) {
	ended, last := make(chan struct{}), make(chan []byte)
	go func() {
		select {
		case <-ended:
			last <- nil
		case <-ctx.Done():
			last <- lastWhole(state, ended)
		}
	}()
	return func() (restored bool, err error) {
		close(ended)
		whole := <-last
		if whole == nil {
			return false, nil
		}
		err = WhenUnlocked(state, func(f *os.File) error {
			now, err := io.ReadAll(f)
			if err != nil || json.Valid(now) {
				return err
			}
			restored = true
			_, err = f.WriteAt(whole, 0)
			return errors.Join(err, f.Truncate(int64(len(whole))), f.Sync())
		})
		return restored, err
	}
}

func lastWhole(path string, ended <-chan struct{}) []byte {
	var whole []byte
	for {
		if text, err := os.ReadFile(path); err == nil && !bytes.Equal(text, whole) && json.Valid(text) {
			whole = text
		}
		select {
		case <-ended:
			return whole
		case <-time.After(20 * time.Millisecond):
		}
	}
}
