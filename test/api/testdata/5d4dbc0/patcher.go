// Package patcher declares what release 5d4dbc0 exports. A field named _ stands for unexported ones.
package patcher

import (
	"github.com/hashicorp/hcl/v2"
)

type Change struct {
	OldLine  int
	OldLines int
	NewLine  int
	NewLines int
	By       []hcl.Range
}

type File struct {
	Name string
	Text []byte
}

func (File) Check() hcl.Diagnostics

type Inputs struct {
	LookupEnv func(name string) (string, bool)
	ReadFile  func(name string) ([]byte, error)
}

type Module struct {
	Dir   string
	Calls []string
	Files []File
}

func (Module) Children() (map[string]string, hcl.Diagnostics)

func Parse(files []File, inputs Inputs) (*Rules, hcl.Diagnostics)

type Patched struct {
	File
	Changes []Change
}

func (Patched) Origin(line int) (int, *hcl.Range)

type Result struct {
	Files  []Patched
	Blocks int
}

type Rules struct {
	_ []int
}

func (*Rules) Apply(modules []Module) (Result, hcl.Diagnostics)
