package tfconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/patcher"
)

// RenderedDir returns where below its output directory [Config.Render] puts a
// module: at the same path, with "_parent" for each ".." and "_root" for a leading "/".
func RenderedDir(m patcher.Module) string {
	parts := strings.Split(m.Dir, "/")
	for i, part := range parts {
		switch part {
		case "..":
			parts[i] = "_parent"
		case "":
			parts[i] = "_root"
		}
	}
	return path.Join(parts...)
}

// Render writes every configuration file, patched or not, below out, which is
// absolute or relative to the working directory. It replaces the files of an
// earlier rendering, but writes nothing if out leads into the configuration itself
// or is another directory with rules.
func (c *Config) Render(out string) error {
	out = resolve(c.Dir, out)
	if err := c.checkOutput(out); err != nil {
		return err
	}
	// Patched text may hold values from the environment, so it is for the user alone.
	if err := os.MkdirAll(out, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(out) // through which no link leads out
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, m := range c.Modules {
		dir := RenderedDir(m)
		if err := root.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		for _, f := range m.Files {
			// Removed first, because writing to a link would change its other name.
			name := path.Join(dir, path.Base(f.Name))
			if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if err := root.WriteFile(name, f.Text, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Config) checkOutput(out string) error {
	// A module's files may be links into any directory, which is then the user's too.
	own := map[string]bool{}
	for _, m := range c.Original {
		own[realPath(resolve(c.Dir, m.Dir))] = true
		for _, f := range m.Files {
			own[filepath.Dir(realPath(resolve(c.Dir, f.Name)))] = true
		}
	}
	var dirs []string
	for _, m := range c.Modules {
		dir := RenderedDir(m)
		if slices.Contains(dirs, dir) {
			return fmt.Errorf("two modules would be written to %s", filepath.Join(out, dir))
		}
		dirs = append(dirs, dir)
		if own[realPath(resolve(out, dir))] {
			return fmt.Errorf("%s holds the configuration's own files; choose a new directory", filepath.Join(out, dir))
		}
	}
	if names, _ := ruleNames(out, "."); len(names) > 0 {
		return fmt.Errorf("%s holds %s, so it is no earlier rendering; choose a new directory", filepath.Clean(out), names[0])
	}
	return nil
}

// realPath resolves the links in the part of an absolute path that exists.
func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	parent, last := filepath.Split(strings.TrimRight(name, "/"))
	return filepath.Join(realPath(parent), last)
}
