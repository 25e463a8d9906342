package tfconfig

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher"
)

const rulesVariable = "TAPGUARD_RULES"

// Rules are the rule files of a working directory.
type Rules struct {
	Files []patcher.File
	Diags hcl.Diagnostics // on the files that could not be read

	// ForTests says that the modules which tests name are to be patched too.
	ForTests bool
	// Schemas returns what answers in_schema for a configuration, which it is given
	// unpatched. It must do no work until it is asked.
	Schemas func(*Index) func(patcher.SchemaQuery) (bool, error)

	dir Dir
}

// ReadRules reads the rule files of dir, in the order in which
// they apply: *_tap.hcl by name, tap.hcl, then each entry of TAPGUARD_RULES. An
// entry is a file of any name, or a directory that is read like dir. A file that is
// listed twice is read once. Call it once in a run, as an entry may be a pipe.
func ReadRules(dir Dir) Rules {
	files, diags := ruleFiles(dir.Path, dir.Env.Get(rulesVariable))
	return Rules{Files: files, Diags: diags, dir: dir}
}

func ruleFiles(dir, entries string) ([]patcher.File, hcl.Diagnostics) {
	names, err := ruleNames(dir, ".")
	if err != nil {
		return nil, failure("Cannot read the working directory", err)
	}
	for _, entry := range filepath.SplitList(entries) {
		more, err := runnerRuleNames(dir, entry)
		if err != nil {
			return nil, failure("Cannot read "+rulesVariable, err)
		}
		names = append(names, more...)
	}
	return readChecked(dir, distinctFiles(dir, names), maxRuleSize)
}

// runnerRuleNames lists the files of one entry of TAPGUARD_RULES. An entry without any is an
// error, so that a typo cannot switch off a runner's rules in silence.
func runnerRuleNames(dir, entry string) ([]string, error) {
	if entry == "" {
		return nil, nil
	}
	info, err := os.Stat(resolve(dir, entry))
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{entry}, nil
	}
	names, err := ruleNames(dir, entry)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("the directory %s holds no tap.hcl and no *_tap.hcl", entry)
	}
	return names, err
}

func ruleNames(dir, sub string) ([]string, error) {
	entries, err := os.ReadDir(resolve(dir, sub))
	var names, last []string
	for _, e := range entries {
		switch name := e.Name(); {
		case e.IsDir() || strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._"):
			// Editors and macOS leave such files beside the real ones.
		case name == "tap.hcl":
			last = []string{path.Join(sub, name)}
		case strings.HasSuffix(name, "_tap.hcl"):
			names = append(names, path.Join(sub, name))
		}
	}
	return append(names, last...), err
}

func distinctFiles(dir string, names []string) []string {
	var seen []os.FileInfo
	return slices.DeleteFunc(names, func(name string) bool {
		info, err := os.Stat(resolve(dir, name))
		if err != nil {
			return false // reading it will say why
		}
		repeated := slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) })
		seen = append(seen, info)
		return repeated
	})
}
