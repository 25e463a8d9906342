package tfconfig

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A run block of a test can name a module of its own. init records it under a key
// such as "test.tests.main.setup", which serves as its call path here.
const testKeyPrefix = "test."

// visitTestModules adds the modules of tests to a tree that holds all others.
func (t *tree) visitTestModules() {
	if t.installed == nil {
		t.readManifest()
	}
	t.tested = map[string]string{}
	for _, m := range t.modules {
		t.tested[Dir{Path: t.dir}.Abs(m.Dir)] = m.Calls[0]
	}
	for _, key := range slices.Sorted(maps.Keys(t.installed)) {
		// A module that another calls is reached from that one.
		_, hasCaller := t.installed[key[:max(strings.LastIndexByte(key, '.'), 0)]]
		dir := path.Clean(t.installed[key].Dir)
		if strings.HasPrefix(key, testKeyPrefix) && !hasCaller && t.isDir(dir) {
			t.visit(dir, key, nil)
		}
	}
}

// testsCall returns the first call of dir, if the configuration itself calls that directory. A
// test that loads dir must see it as patched for that call.
func (t *tree) testsCall(dir string) (string, bool) {
	call, ok := t.tested[Dir{Path: t.dir}.Abs(dir)]
	return call, ok
}

// withTestCalls returns calls, and the call paths under which tests load the same modules.
func (t *tree) withTestCalls(calls []string) []string {
	all := slices.Clone(calls)
	for key, tested := range t.standIns {
		for _, call := range calls {
			below, ok := strings.CutPrefix("."+call+".", strings.TrimSuffix("."+tested, ".")+".")
			if ok {
				all = append(all, strings.TrimSuffix(key+"."+below, "."))
			}
		}
	}
	return all
}
