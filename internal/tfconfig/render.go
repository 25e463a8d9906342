package tfconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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
// earlier rendering and removes those that are no longer needed. It writes nothing
// if out leads into the configuration itself or is another directory with rules.
func (c *Config) Render(out string) error {
	out = resolve(c.Dir, out)
	own := c.ownDirectories()
	if err := c.checkOutput(out, own); err != nil {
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

	earlier, err := readRendering(root)
	if err != nil {
		return err
	}
	written := rendering{}
	for _, m := range c.Modules {
		dir := RenderedDir(m)
		if err := root.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		for _, f := range m.Files {
			name := path.Join(dir, path.Base(f.Name))
			if err := replaceFile(root, name, f.Text); err != nil {
				return err
			}
			written[name] = checksum(f.Text)
		}
	}

	for name, sum := range earlier {
		isStale := written[name] == "" && !own[realPath(resolve(out, path.Dir(name)))]
		if !isStale {
			continue
		}
		if err := removeIfUnchanged(root, name, sum); err != nil {
			return err
		}
	}
	return written.save(root)
}

// replaceFile removes the old file first, because writing to a link would change its other name.
func replaceFile(root *os.Root, name string, text []byte) error {
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return root.WriteFile(name, text, 0o600)
}

// ownDirectories returns the real paths that hold the configuration. A module's
// files may be links into any directory, which is then the user's too.
func (c *Config) ownDirectories() map[string]bool {
	own := map[string]bool{}
	for _, m := range c.Original {
		own[realPath(resolve(c.Dir, m.Dir))] = true
		for _, f := range m.Files {
			own[filepath.Dir(realPath(resolve(c.Dir, f.Name)))] = true
		}
	}
	return own
}

func (c *Config) checkOutput(out string, own map[string]bool) error {
	dirs := map[string]bool{}
	for _, m := range c.Modules {
		dir := RenderedDir(m)
		if dirs[dir] {
			return fmt.Errorf("two modules would be written to %s", filepath.Join(out, dir))
		}
		dirs[dir] = true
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
