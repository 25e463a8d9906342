package tfconfig

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/patcher"
)

// A Copy is a directory that only the engine sees. It is needed when rules patch some calls of
// a module differently from the others, and holds the module's files as patched for those
// calls.
type Copy struct {
	Dir  string // as in [Config.Modules]
	Home string // the module's own directory, which path.module must still give
	// Calls are the call paths that lead to it, also from the modules of tests.
	Calls []string
}

// copiesDir is out of the way of a configuration that lists its own directories.
const copiesDir = ".terraform/tap"

// A part is some calls of a module, and the files that rules changed for them.
type part struct {
	patcher.Module
	patched []patcher.Patched
}

// arrange fills in c.Modules, and decides in which directory the engine finds each part of a
// module.
func (c *Config) arrange(modules []patcher.Module, patched []patcher.Patched, t *tree) {
	byCall := map[string][]patcher.Patched{}
	for _, p := range patched {
		byCall[p.Calls[0]] = append(byCall[p.Calls[0]], p)
	}

	// One directory can go by two names, such as "app" and "../root/app".
	var places []string
	rivals := map[string][]part{}
	for _, m := range modules {
		place := Dir{Path: c.Dir}.Abs(m.Dir)
		if rivals[place] == nil {
			places = append(places, place)
		}
		rivals[place] = append(rivals[place], part{m, byCall[m.Calls[0]]})
	}

	c.Modules = nil
	for _, place := range places {
		c.share(joinAlike(rivals[place]), t)
	}
}

// joinAlike makes one part of those that have the same Dir and the same patched text.
func joinAlike(parts []part) []part {
	if len(parts) == 1 {
		return parts
	}
	var joined []part
	indexes := map[string]int{}
	for _, p := range parts {
		files := make([]string, len(p.patched))
		for i, f := range p.patched {
			files[i] = fmt.Sprintf("%q %x", f.Name, sha256.Sum256(f.Text))
		}
		key := fmt.Sprint(p.Dir, files)
		if i, known := indexes[key]; known {
			joined[i].Calls = append(joined[i].Calls, p.Calls...)
			continue
		}
		indexes[key] = len(joined)
		p.Calls = slices.Clone(p.Calls)
		joined = append(joined, p)
	}
	return joined
}

func patchedAlike(a, b []patcher.Patched) bool {
	return slices.EqualFunc(a, b, func(x, y patcher.Patched) bool {
		return path.Base(x.Name) == path.Base(y.Name) && bytes.Equal(x.Text, y.Text)
	})
}

// share adds the parts of one directory. If all parts are patched alike, the directory gets
// the patched files. The root module cannot move, so it always gets its own. Otherwise the
// directory stays as it is on disk, and each patched part gets a [Copy].
func (c *Config) share(parts []part, t *tree) {
	first := parts[0]
	var inPlace []patcher.Patched
	disagrees := func(p part) bool { return !patchedAlike(p.patched, first.patched) }
	if first.Calls[0] == "" || !slices.ContainsFunc(parts, disagrees) {
		inPlace = first.patched
	}

	staysHome := func(p part) bool { return patchedAlike(p.patched, inPlace) }
	if !slices.ContainsFunc(parts, staysHome) {
		c.Modules = append(c.Modules, patcher.Module{Dir: first.Dir, Files: first.Files})
	}
	for _, p := range parts {
		if staysHome(p) {
			c.add(p, p.Dir)
			continue
		}
		dir := path.Join(copiesDir, "module."+strings.ReplaceAll(p.Calls[0], ".", ".module."))
		c.Copies = append(c.Copies, Copy{Dir: dir, Home: p.Dir, Calls: t.withTestCalls(p.Calls)})
		c.add(p, dir)
	}
}

// add puts a part's files, patched or not, into dir.
func (c *Config) add(p part, dir string) {
	moved := func(name string) string { return path.Join(dir, path.Base(name)) }
	m := patcher.Module{Dir: dir, Calls: p.Calls, Files: make([]patcher.File, len(p.Files))}
	indexes := make(map[string]int, len(p.Files))
	for i, f := range p.Files {
		m.Files[i] = patcher.File{Name: moved(f.Name), Text: f.Text}
		indexes[f.Name] = i
		c.onDisk[m.Files[i].Name] = f
	}
	for _, f := range p.patched {
		i, exists := indexes[f.Name]
		f.Name = moved(f.Name)
		if exists {
			m.Files[i] = f.File
		} else {
			m.Files = append(m.Files, f.File)
		}
		c.Patched = append(c.Patched, f)
	}
	c.Modules = append(c.Modules, m)
}

// OnDisk returns the user's own file behind a file of [Config.Modules]. There is
// none behind the file that holds created blocks.
func (c *Config) OnDisk(name string) (patcher.File, bool) {
	f, ok := c.onDisk[name]
	return f, ok
}
