package tfconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher"
)

// maxCalls bounds the module tree, which can double with each level.
const maxCalls = 100_000

// A tree is the walk from a root module through its calls, local or installed.
// It passes over syntax errors and modules that are not installed: the engine refuses both.
type tree struct {
	dir       string
	dataDir   string // as TF_DATA_DIR spells it
	tofu      TofuFiles
	installed map[string]installation // by call path

	modules  []patcher.Module
	children []map[string]string // of each module: sources by name
	index    map[string]int      // into modules, by directory
	resolved map[string]string   // local sources, without links
	calls    int

	// These are set once the modules of tests are being visited.
	tested   map[string]string // the first call of each other module, by absolute directory
	standIns map[string]string // for each call from a test to such a module: that first call

	diags   hcl.Diagnostics
	missing hcl.Diagnostics // a warning for each call that leads nowhere
}

// An installation is a record of the manifest that init writes.
type installation struct{ Key, Source, Dir string }

func readTree(dir Dir, tofu TofuFiles) *tree {
	t := &tree{
		dir:      dir.Path,
		dataDir:  cmp.Or(dir.Env.Get("TF_DATA_DIR"), ".terraform"),
		tofu:     tofu,
		index:    map[string]int{},
		resolved: map[string]string{},
		standIns: map[string]string{},
	}
	t.visit(".", "", nil)
	return t
}

// visit records that call leads to dir. callers are the directories on the way.
func (t *tree) visit(dir, call string, callers []string) {
	t.calls++
	if t.calls == maxCalls {
		t.diags = t.diags.Extend(failure("Too many module calls", fmt.Errorf("module.%s is past the limit of %d", call, maxCalls)))
	}
	if t.calls >= maxCalls || slices.Contains(callers, dir) {
		return
	}
	if tested, ok := t.testsCall(dir); ok {
		t.standIns[call] = tested
		return
	}
	i, seen := t.index[dir]
	if !seen {
		i = len(t.modules)
		t.index[dir] = i
		t.read(dir)
	}
	t.modules[i].Calls = append(t.modules[i].Calls, call)
	for _, name := range slices.Sorted(maps.Keys(t.children[i])) {
		child := strings.TrimPrefix(call+"."+name, ".")
		if childDir, ok := t.locate(dir, child, t.children[i][name]); ok {
			t.visit(childDir, child, append(callers, dir))
			continue
		}
		t.missing = t.missing.Append(&hcl.Diagnostic{
			Severity: hcl.DiagWarning,
			Summary:  "Module not installed",
			Detail:   fmt.Sprintf("Rules cannot see the module %q until init has installed it.", child),
		})
	}
}

func (t *tree) read(dir string) {
	names, err := configNames(t.dir, dir, t.tofu)
	if err != nil {
		t.diags = t.diags.Extend(failure("Cannot read a module", err))
	}
	files, diags := readChecked(t.dir, names, maxConfigSize)
	m := patcher.Module{Dir: dir, Files: files}
	children, _ := m.Children() // if there are rules, applying them reports the same errors
	t.modules = append(t.modules, m)
	t.children = append(t.children, children)
	t.diags = t.diags.Extend(diags)
}

// locate finds the directory that the engine loads for a call. The manifest
// decides, except for a local source that init has not seen yet.
func (t *tree) locate(parent, call, source string) (string, bool) {
	if t.installed == nil {
		t.readManifest()
	}
	record, recorded := t.installed[call]
	dir := path.Clean(record.Dir)
	isLocal := strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
	if !isLocal || recorded && path.Clean(record.Source) == path.Clean(source) {
		return dir, recorded && t.isDir(dir)
	}
	dir = path.Join(parent, source)
	if _, known := t.resolved[dir]; !known {
		t.resolved[dir] = t.withoutLinks(dir)
	}
	return t.resolved[dir], t.resolved[dir] != ""
}

// installedSource returns the source from which init installed a call.
func (t *tree) installedSource(call string) string { return t.installed[call].Source }

func (t *tree) isDir(dir string) bool {
	info, err := os.Stat(resolve(t.dir, dir))
	return err == nil && info.IsDir()
}

// withoutLinks resolves links as init does, so that a directory has one name. It
// returns "" for what is no directory.
func (t *tree) withoutLinks(dir string) string {
	if !t.isDir(dir) {
		return ""
	}
	root, rootErr := filepath.EvalSymlinks(t.dir)
	target, targetErr := filepath.EvalSymlinks(resolve(t.dir, dir))
	rel, err := filepath.Rel(root, target)
	if errors.Join(rootErr, targetErr, err) != nil || path.IsAbs(dir) {
		return dir
	}
	return rel
}

func (t *tree) readManifest() {
	t.installed = map[string]installation{}
	name := path.Join(t.dataDir, "modules", "modules.json")
	f, err := readFile(t.dir, name, maxConfigSize)
	var manifest struct{ Modules []installation }
	if len(f.Text) > 0 {
		err = json.Unmarshal(f.Text, &manifest)
		if err != nil {
			err = fmt.Errorf("%s: %w; run init again", name, err)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.diags = t.diags.Extend(failure("Cannot read the list of installed modules", err))
	}
	for _, record := range manifest.Modules {
		t.installed[record.Key] = record
	}
}

// configNames lists the files of a module that the engine reads. OpenTofu takes
// x.tofu in place of x.tf, and x.tofu.json in place of x.tf.json.
func configNames(root, dir string, readsTofu TofuFiles) ([]string, error) {
	entries, err := os.ReadDir(resolve(root, dir))
	var all []string
	for _, e := range entries {
		if !e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			all = append(all, e.Name())
		}
	}
	tofu := false
	if err == nil && slices.ContainsFunc(all, func(name string) bool { return extension(name) == ".tofu" }) {
		tofu, err = readsTofu()
	}

	var names []string
	for _, name := range all {
		read := false
		switch extension(name) {
		case ".tofu":
			read = tofu
		case ".tf":
			_, replaced := slices.BinarySearch(all, tofuName(name)) // ReadDir sorts
			read = !tofu || !replaced
		}
		if read {
			names = append(names, path.Join(dir, name))
		}
	}
	return names, err
}

// extension returns a file's extension, less any ".json".
func extension(name string) string { return path.Ext(strings.TrimSuffix(name, ".json")) }

// tofuName returns the name of the file that replaces a .tf or .tf.json file.
func tofuName(name string) string {
	i := strings.LastIndex(name, ".tf")
	return name[:i] + ".tofu" + name[i+len(".tf"):]
}
