package shadow

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// contents returns the shadow's real files, by the path of what they replace.
func (t *Tree) contents(dir tfconfig.Dir, cfg *tfconfig.Config, anchored []string) (map[string][]byte, error) {
	patched := map[string]bool{}
	for _, file := range cfg.Patched {
		patched[file.Name] = true
	}
	copies := map[string]tfconfig.Copy{}
	for _, c := range cfg.Copies {
		copies[c.Dir] = c
	}
	manifest, err := readManifest(dir)
	if err != nil {
		return nil, err
	}

	base := tfconfig.Dir{Path: cfg.Dir}
	spell := t.speller()
	files := map[string][]byte{}
	for _, module := range cfg.Modules {
		paths := pathFix{shadowDir: t.Path(dir.Path), realDir: dir.Path, logicalDir: dir.Logical, anchored: anchored}
		paths.moduleDir, err = manifest.makeRelative(dir, base.Abs(module.Dir))
		if err != nil {
			return nil, err
		}
		copied, isCopy := copies[module.Dir]
		if isCopy {
			paths.moduleDir = copied.Home
			if err := manifest.redirect(dir, copied.Calls, base.Abs(copied.Dir)); err != nil {
				return nil, err
			}
		}
		for _, file := range module.Files {
			if text, fixed := paths.apply(file); fixed || isCopy || patched[file.Name] {
				files[spell(base.Abs(file.Name))] = text
			}
		}
	}

	if manifest.changed {
		files[manifestPath(dir)], err = json.Marshal(manifest)
		if err != nil {
			return nil, err
		}
		t.enterDataDir(dir)
	}
	return files, nil
}

// speller returns what gives a path the one spelling that it can have in the shadow.
// Where the shadow ignores case, a module that is called as "./Network" and listed as
// "network" cannot be both a directory and a link.
func (t *Tree) speller() func(path string) string {
	parent, scratch := filepath.Split(filepath.Dir(t.home))
	if upper := strings.ToUpper(scratch); upper != scratch && exists(parent+upper) {
		return tfconfig.RealCase
	}
	return func(path string) string { return path }
}

// enterDataDir has the engine use the shadow of the data directory, which an absolute path would lead it past.
func (t *Tree) enterDataDir(dir tfconfig.Dir) {
	if filepath.IsAbs(dir.Env.Get("TF_DATA_DIR")) {
		t.Env = []string{"TF_DATA_DIR=" + t.Path(dir.Data())}
	}
}
