package engine

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func save(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func archive(t *testing.T, name string, content []byte) []byte {
	t.Helper()
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	entry, err := w.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	_, err = entry.Write(content)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

func TestStampReplacesTheOldOne(t *testing.T) {
	for _, plan := range [][]byte{archive(t, lockEntry, []byte("lock")), []byte(`{"encrypted_data":"AA=="}`)} {
		path := save(t, plan)
		if stamp, err := ReadStamp(path); stamp != nil || err != nil {
			t.Fatal(stamp, err)
		}
		for _, stamp := range []string{`{"n":1}`, `{"n":2}`} {
			stamped, err := Stamped(path, []byte(stamp))
			if err != nil {
				t.Fatal(err)
			}
			path = save(t, stamped)
		}
		if stamp, err := ReadStamp(path); string(stamp) != `{"n":2}` {
			t.Errorf("stamp %s: %v", stamp, err)
		}
		if lock, err := ReadLock(path); string(lock) != "lock" && !errors.Is(err, ErrSealed) {
			t.Errorf("lock %s: %v", lock, err)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	whole := archive(t, stampEntry, []byte("{}"))
	for n := range whole {
		if _, err := ReadStamp(save(t, whole[:n])); err == nil {
			t.Errorf("%d of %d bytes passed for a plan", n, len(whole))
		}
	}
}

func TestEntryLimit(t *testing.T) {
	_, err := ReadStamp(save(t, archive(t, stampEntry, make([]byte, maxEntry+1))))
	if err == nil || !strings.Contains(err.Error(), "limit of 16 MiB") {
		t.Error(err)
	}
}
