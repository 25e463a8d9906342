package engine

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// A plan file is a zip archive or, when OpenTofu encrypts it, a JSON object. tf's
// stamp is one more entry or one more key, which the engines pass over.
const (
	stampEntry = "tapguard.json"
	stampKey   = "tapguard"
	lockEntry  = ".terraform.lock.hcl"

	// maxEntry bounds what a stamp or lock file may unpack to.
	maxEntry = 16 << 20
)

// ErrSealed says that a file is no zip archive, so its lock file, if it is a
// plan at all, cannot be read.
var ErrSealed = errors.New("not an unencrypted plan")

// ReadStamp returns the plan's stamp, or nil if it has none.
func ReadStamp(path string) ([]byte, error) {
	stamp, err := readEntry(path, stampEntry)
	if !errors.Is(err, ErrSealed) {
		return stamp, err
	}
	envelope, err := readEnvelope(path)
	return envelope[stampKey], err
}

// ReadLock returns the lock file inside the plan, or nil if it has none.
func ReadLock(path string) ([]byte, error) { return readEntry(path, lockEntry) }

// Stamped returns the plan with stamp, which is JSON, in place of any it had.
func Stamped(path string, stamp []byte) ([]byte, error) {
	stamped, err := stampArchive(path, stamp)
	if errors.Is(err, zip.ErrFormat) {
		return stampEnvelope(path, stamp)
	}
	return stamped, err
}

func readEntry(path, name string) ([]byte, error) {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return nil, ErrSealed
	}
	if err != nil {
		return nil, err
	}
	defer archive.Close() //nolint:errcheck // only read
	entry, err := archive.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s in the plan: %w", name, err)
	}
	data, err := io.ReadAll(io.LimitReader(entry, maxEntry+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s in the plan: %w", name, err)
	}
	if len(data) > maxEntry {
		return nil, fmt.Errorf("%s in the plan is larger than the limit of %d MiB", name, maxEntry>>20)
	}
	return data, nil
}

func stampArchive(path string, stamp []byte) ([]byte, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close() //nolint:errcheck // only read
	var buf bytes.Buffer
	out := zip.NewWriter(&buf)
	for _, entry := range archive.File {
		if entry.Name != stampEntry {
			err = errors.Join(err, out.Copy(entry))
		}
	}
	w, createErr := out.Create(stampEntry)
	if createErr != nil {
		return nil, createErr
	}
	_, writeErr := w.Write(stamp)
	if err := errors.Join(err, writeErr, out.Close()); err != nil {
		return nil, err
	}
	return buf.Bytes(), nil
}

func stampEnvelope(path string, stamp []byte) ([]byte, error) {
	envelope, err := readEnvelope(path)
	if err != nil {
		return nil, err
	}
	envelope[stampKey] = stamp
	return json.Marshal(envelope)
}

func readEnvelope(path string) (map[string]json.RawMessage, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var envelope map[string]json.RawMessage
	if json.Unmarshal(data, &envelope) != nil || envelope["encrypted_data"] == nil {
		return nil, errors.New("it is neither a whole plan file nor an encrypted one")
	}
	return envelope, nil
}
