package tfconfig

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
)

// A rendering records what [Config.Render] wrote into a directory: the checksum of
// each file, by its name. The next one can then tell its own leftovers from the user's files.
type rendering map[string]string

const renderingName = ".tap-render.json"

func checksum(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func readRendering(root *os.Root) (rendering, error) {
	var r rendering
	text, err := root.ReadFile(renderingName)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, the list of what was rendered before: %w; remove it, or choose a new directory", renderingName, err)
	}
	return r, nil
}

func (r rendering) save(root *os.Root) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return replaceFile(root, renderingName, append(text, '\n'))
}

// removeIfUnchanged removes a file that is still as it was rendered, and the
// directories that this leaves empty. One that has been edited is the user's now.
func removeIfUnchanged(root *os.Root, name, sum string) error {
	if !isUnchanged(root, name, sum) {
		return nil
	}
	if err := root.Remove(name); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err == nil && info.IsDir() {
			_ = root.Remove(dir) // It fails for a directory that is not empty.
		}
	}
	return nil
}

func isUnchanged(root *os.Root, name, sum string) bool {
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, err := root.ReadFile(name)
	return err == nil && checksum(text) == sum
}
