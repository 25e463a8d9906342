package shadow

import (
	"bytes"
	"regexp"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// fileFunctions are the engines' functions whose first argument is a path to read.
var fileFunctions = []string{
	"file", "filebase64", "filebase64sha256", "filebase64sha512", "fileexists", "filemd5",
	"fileset", "filesha1", "filesha256", "filesha512", "templatefile",
}

// selfReading matches a file function on a configuration file, and a fileset whose
// pattern starts with a wildcard in a module's own directory or above it.
var selfReading = regexp.MustCompile(`file\w*\(.*\.(tf|tofu)(\.json)?\\?"|fileset\((\s|path\.\w+|[\\"${}./])+,\s*\\?"\*`)

// anchored returns the file functions that must be pointed at the real directory.
// That is done only where the shadow would give another answer, since the rewritten
// call shows in the engine's messages. dangling is as holdState reports it.
func (t *Tree) anchored(cfg *tfconfig.Config, dangling bool) []string {
	switch {
	case len(t.journal.Sparse) > 0 || readsItself(cfg):
		return fileFunctions
	case dangling:
		return []string{"fileset"} // it fails on such a link
	default:
		return nil
	}
}

// readsItself reports whether the configuration may read its own files, as one does
// that hashes its module. The apply would find other text in them than the plan did.
func readsItself(cfg *tfconfig.Config) bool {
	for _, module := range cfg.Modules {
		for _, file := range module.Files {
			if bytes.Contains(file.Text, []byte("file")) && selfReading.Match(file.Text) {
				return true
			}
		}
	}
	return false
}
