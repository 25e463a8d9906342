package shadow

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// crowd is the number of entries from which an ancestor's links cost more than
// the rest of a small plan.
const crowd = 2000

// climb matches a path that leads upwards, to the end of its string or line.
var climb = regexp.MustCompile(`\.\./[^"'\n]*`)

// findSparse notes which of the ancestors cannot be mirrored whole, because they
// may be entered but not listed, or are crowded. Such a directory is sparse: it
// shows only the entries that the run names. The engine's file functions are then
// pointed at the real directory, so this matters only to the paths that it opens
// for other reasons, such as modules, variable files and other states.
func (t *Tree) findSparse(dir tfconfig.Dir, cfg *tfconfig.Config, args []string) {
	var unlisted, crowded []string
	for _, ancestor := range t.ancestors(dir, cfg) {
		names, err := firstNames(ancestor, crowd)
		switch {
		case errors.Is(err, os.ErrPermission):
			unlisted = append(unlisted, ancestor)
		case len(names) == crowd:
			crowded = append(crowded, ancestor)
		}
	}
	if len(unlisted) == 0 && len(crowded) == 0 {
		return
	}

	paths := upwardPaths(dir, cfg, args)
	names := map[string]bool{}
	for _, path := range paths {
		for name := range strings.SplitSeq(path, "/") {
			names[name] = true
		}
	}
	maps.DeleteFunc(names, func(name string, _ bool) bool { return name == "" || name == "." || name == ".." })
	t.journal.Named = slices.Sorted(maps.Keys(names))

	// A path with a template in it may name any entry, which is worth the time.
	if slices.ContainsFunc(paths, func(path string) bool { return strings.ContainsAny(path, "{%") }) {
		crowded = nil
	}
	for _, sparse := range slices.Concat(unlisted, crowded) {
		t.journal.Sparse[sparse] = true
	}
}

// ancestors returns the directories outside the working directory that may be
// mirrored only because they lie on the way to another.
func (t *Tree) ancestors(dir tfconfig.Dir, cfg *tfconfig.Config) []string {
	dirs := maps.Clone(t.journal.Dirs)
	base := tfconfig.Dir{Path: cfg.Dir}
	for _, module := range cfg.Modules {
		addWithAncestors(dirs, base.Abs(module.Dir))
	}
	for _, module := range cfg.Modules {
		delete(dirs, base.Abs(module.Dir))
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(dirs)), func(path string) bool { return within(path, dir.Path) })
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// firstNames lists a directory up to limit, or whole if that is negative.
func firstNames(dir string, limit int) ([]string, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	names, err := f.Readdirnames(limit)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return names, err
}

// upwardPaths returns the paths by which the run may leave the working directory.
func upwardPaths(dir tfconfig.Dir, cfg *tfconfig.Config, args []string) []string {
	paths := []string{dir.Backend.Config.Path, dir.Backend.Config.WorkspaceDir}
	for _, module := range cfg.Modules {
		paths = append(paths, module.Dir)
		for _, file := range module.Files {
			paths = append(paths, climb.FindAllString(string(file.Text), -1)...)
		}
	}
	for _, text := range slices.Concat(args, dir.Env, variableFiles(dir, args)) {
		paths = append(paths, climb.FindAllString(text, -1)...)
	}
	return paths
}

// variableFiles returns the text of each file that may give variables their values.
func variableFiles(dir tfconfig.Dir, args []string) []string {
	names, _ := firstNames(dir.Path, -1)
	var texts []string
	for _, name := range slices.Concat(names, args) {
		name = strings.TrimPrefix(name, "-var-file=")
		if !strings.Contains(filepath.Base(name), ".tfvars") {
			continue
		}
		if info, err := os.Stat(dir.Abs(name)); err == nil && info.Mode().IsRegular() {
			text, _ := os.ReadFile(dir.Abs(name)) // the engine reports one that cannot be read
			texts = append(texts, string(text))
		}
	}
	return texts
}

// entries returns the names that the shadow of dir shows. The private directories
// of runs are left out: a search that entered one would never end.
func (t *Tree) entries(dir string) []string {
	if t.journal.Sparse[dir] {
		return slices.DeleteFunc(slices.Clone(t.journal.Named), func(name string) bool { return !exists(filepath.Join(dir, name)) })
	}
	names, _ := firstNames(dir, -1) // one that is gone has none
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, scratchPrefix) })
}
