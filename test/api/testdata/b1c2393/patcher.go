// Package patcher declares what release b1c2393 exports. A field named _ stands for unexported ones.
package patcher

import (
	"github.com/hashicorp/hcl/v2"
)

type Change struct {
	OldLine, OldLines int
	NewLine, NewLines int
	By                []hcl.Range
}

type Effect string

const (
	Changed   Effect = "changed"
	Created   Effect = "created"
	Deleted   Effect = "deleted"
	Unchanged Effect = "unchanged"
	Skipped   Effect = "skipped"
)

type Explanation struct {
	Rule     hcl.Range
	Header   string
	Outcomes []Outcome
}

type File struct {
	Name string
	Text []byte
}

func (f File) Check() hcl.Diagnostics

type Inputs struct {
	LookupEnv       func(name string) (string, bool)
	ReadFile        func(name string) ([]byte, error)
	Workspace       string
	InSchema        func(SchemaQuery) (bool, error)
	InstalledSource func(call string) string
}

type Module struct {
	Dir   string
	Calls []string
	Files []File
}

func (m Module) Children() (map[string]string, hcl.Diagnostics)

type Outcome struct {
	Address string
	File    string
	Line    int
	Effect  Effect
	Reason  string
}

type Patched struct {
	File
	Changes []Change
	Calls   []string
}

func (p Patched) Origin(line int) (int, *hcl.Range)

type Result struct {
	Files  []Patched
	Blocks int
}

type Rules struct {
	_ []int
}

func Parse(files []File, inputs Inputs) (*Rules, hcl.Diagnostics)

func (r *Rules) Apply(modules []Module) (Result, hcl.Diagnostics)

func (r *Rules) Explain(modules []Module) ([]Explanation, hcl.Diagnostics)

func (r *Rules) Split(modules []Module) []Module

type SchemaQuery struct {
	Provider string
	Kind     string
	Type     string
	Path     []string
}
