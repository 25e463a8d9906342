package tfconfig

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// RealCase returns an absolute path as the directories on its way list it. A file
// system that ignores case, as macOS's does, also takes other spellings of it.
func RealCase(absolute string) string {
	return path.Join("/", realCase(os.DirFS("/"), strings.TrimPrefix(absolute, "/")))
}

func realCase(root fs.FS, typed string) string {
	found := "."
	for name := range strings.SplitSeq(typed, "/") {
		found = path.Join(found, listedName(root, found, name))
	}
	return found
}

// listedName lists a directory only if it has the name in another spelling too, since a listing can be slow.
func listedName(root fs.FS, dir, name string) string {
	spellings := []string{strings.ToUpper(name), strings.ToLower(name), norm.NFC.String(name), norm.NFD.String(name)}
	ambiguous := slices.ContainsFunc(spellings, func(other string) bool {
		if other == name {
			return false
		}
		_, err := fs.Stat(root, path.Join(dir, other))
		return err == nil
	})
	if _, err := fs.Stat(root, path.Join(dir, name)); err != nil || !ambiguous {
		return name
	}

	listed := name
	entries, _ := fs.ReadDir(root, dir) // one that cannot be listed keeps the name as typed
	for _, entry := range entries {
		if entry.Name() == name {
			return name
		}
		if strings.EqualFold(norm.NFC.String(entry.Name()), norm.NFC.String(name)) {
			listed = entry.Name()
		}
	}
	return listed
}
