// Package patcher applies the rules of tap.hcl files to OpenTofu and Terraform
// configuration. Text goes in and text comes out: the package starts no process
// and touches no file, and every byte that no operation addresses stays as it was.
//
// Read the rules with [Parse], then call [Rules.Apply]. The rule language is
// described in docs/rules.md.
package patcher

import (
	"sort"

	"github.com/hashicorp/hcl/v2"
)

// A File is a rule or configuration file.
type File struct {
	// Name is a slash-separated path. It appears in diagnostics, and its ending
	// tells JSON from native syntax and override files from primary ones.
	Name string
	Text []byte
}

// A Module is one directory of configuration.
type Module struct {
	Dir   string   // "." for the root module
	Calls []string // the call paths that lead here, such as "app.db"; [""] for the root
	Files []File   // the files that the engine reads, in name order
}

// Inputs supplies what rules take from outside their own text.
// With a nil function, rules that need it are an error.
type Inputs struct {
	LookupEnv func(name string) (string, bool)  // for tap.env.NAME
	ReadFile  func(name string) ([]byte, error) // for json_patch; name starts with the rule file's directory
}

// A Result is what rules made of a configuration.
type Result struct {
	Files  []Patched // only the files that changed, in the order given
	Blocks int       // how many top-level blocks changed; a block and its overrides count as one
}

// A Patched file is the new text of a file that rules changed.
type Patched struct {
	File
	Changes []Change // in line order, and never overlapping
}

// A Change says that OldLines lines of the original file, from OldLine on,
// became NewLines lines of the patched file, from NewLine on. Lines count from 1.
type Change struct {
	OldLine, OldLines int
	NewLine, NewLines int
	By                []hcl.Range // the operations that made the change; at least one
}

// Origin traces a line of the patched text. For a line that no rule wrote it
// returns the line's number in the original file, and nil. Otherwise it returns
// the original line that the change replaced or precedes, and the operation.
func (p Patched) Origin(line int) (int, *hcl.Range) {
	i := sort.Search(len(p.Changes), func(i int) bool { return p.Changes[i].NewLine > line }) - 1
	if i < 0 {
		return line, nil
	}
	c := p.Changes[i]
	into := line - c.NewLine
	if into >= c.NewLines {
		return c.OldLine + c.OldLines + into - c.NewLines, nil
	}
	return c.OldLine + min(into, max(c.OldLines-1, 0)), &c.By[len(c.By)-1]
}
