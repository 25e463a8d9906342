// Package patcher applies the rules of tap.hcl files to OpenTofu and Terraform
// configuration. Text goes in and text comes out: the package starts no process
// and touches no file, and every byte that no operation addresses stays as it was.
//
// Read the rules with [Parse], then call [Rules.Apply]. The rule language is
// described in docs/rules.md.
//
// Inside, the work has four layers. internal/text finds the top-level blocks of a
// file and splices edits back into it. internal/tree makes a tree of one block, for
// paths to walk. internal/op carries out one operation on such a tree. This package
// parses rules (parse*.go), finds the modules and blocks that each is for (reach.go,
// match.go), patches those blocks in parallel (patch.go), and assembles the files
// (assemble.go).
package patcher

import (
	"sort"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/unreleased"
	"github.com/tapguard/tapguard/patcher/internal/text"
)

// A File is a rule or configuration file.
type File struct {
	// Name is a slash-separated path. It appears in diagnostics, and its ending
	// tells JSON from native syntax and override files from primary ones.
	Name string
	Text []byte
}

// Check reports text that is in UTF-16, has no line ends but carriage returns, or
// nests too deeply to be given to a recursive parser. It does not look for syntax
// errors. [Parse] and [Rules.Apply] make the same check themselves.
func (f File) Check() hcl.Diagnostics { return text.File(f).Check() }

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

	// Workspace is the engine's workspace, for when { workspace = … }.
	Workspace string
	// InSchema answers when { in_schema = … }. Several goroutines may call it at once.
	InSchema func(SchemaQuery) (bool, error)
	// InstalledSource returns the source from which init installed a module call.
	// source_match asks for it where the source is not written out. It may be nil.
	InstalledSource func(call string) string

	forTF //nolint:unused // package unreleased calls its method
}

// forTF carries the options that only tf can set.
type forTF = unreleased.Slot //nolint:unused // as above

// A SchemaQuery asks whether a provider's schema lets a block set something.
type SchemaQuery struct {
	Provider string   // its source as the module gives it, such as "hashicorp/aws"
	Kind     string   // "resource", "data", "ephemeral" or "provider"
	Type     string   // such as "aws_s3_bucket"
	Path     []string // names, indexes, and "*" for a selector
}

// A Result is what rules made of a configuration.
type Result struct {
	Files  []Patched // only the files that changed, in the order given; a module's new file follows its others
	Blocks int       // how many top-level blocks changed; a block and its overrides count as one
}

// A Patched file is the new text of a file that rules changed, or the file that
// holds the blocks which they created in a module.
type Patched struct {
	File
	Changes []Change // in line order, and never overlapping
	Calls   []string // of its module, which tell apart the parts that [Rules.Split] made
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
