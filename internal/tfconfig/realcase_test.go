package tfconfig

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/unicode/norm"
)

// caseless opens its files under any spelling, as macOS does.
type caseless struct{ files fstest.MapFS }

func (c caseless) Open(name string) (fs.File, error) {
	for listed := range c.files {
		if strings.EqualFold(norm.NFC.String(listed), norm.NFC.String(name)) {
			name = listed
		}
	}
	return c.files.Open(name)
}

func TestRealCase(t *testing.T) {
	dir := &fstest.MapFile{Mode: fs.ModeDir}
	mac := caseless{fstest.MapFS{"Users": dir, "Users/me": dir, "Users/me/caf\u00e9": dir, "Users/me/2024": dir}}
	linux := fstest.MapFS{"srv/Work": dir, "srv/work": dir, "srv/only": dir}
	for _, c := range []struct {
		root        fs.FS
		typed, want string
	}{
		{mac, "Users/me", "Users/me"},
		{mac, "users/ME/2024", "Users/me/2024"},
		{mac, "Users/me/cafe\u0301", "Users/me/caf\u00e9"},
		{mac, "users/me/New", "Users/me/New"},
		{linux, "srv/Work", "srv/Work"},
		{linux, "srv/work", "srv/work"},
		{linux, "srv/Only", "srv/Only"},
	} {
		if got := realCase(c.root, c.typed); got != c.want {
			t.Errorf("%+q is %+q, want %+q", c.typed, got, c.want)
		}
	}
}
