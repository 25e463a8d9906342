package patcher

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A createdBlock is a block that a rule added to a module.
type createdBlock struct {
	*creation
	body string      // after all later rules
	by   []hcl.Range // the creation, and the operations that changed it
}

// create adds a block. New locals become one more layer of the module's locals.
func (d *draft) create(s *step) {
	c := s.creation
	body, err := c.body.At(d.block, d.block.Root)
	if err == nil {
		body = body.AsTopLevel(d.kind)
		err = d.growth.Add(len(body.Source()))
	}
	if err == nil {
		err = d.checkUnused(body)
	}
	if err != nil {
		d.fail(c.Declared, err)
		return
	}
	d.body.Layers = append(d.body.Layers, body)
	d.created = append(d.created, createdBlock{creation: c, by: []hcl.Range{c.Declared}})
	s.effect = Created
}

// checkUnused fails if the address of a new block, or of one of its locals, is taken.
func (d *draft) checkUnused(body *tree.Node) error {
	const summary = "Block already exists"
	if d.kind != "locals" && d.exists() {
		return tree.Fail(summary, "the address is taken, so the block cannot be created. Patch the block that is there, or delete it in an earlier rule.")
	}
	for _, it := range body.Items() {
		if d.body.Get(it.Name).Exists() {
			return tree.Fail(summary, "there already is a local.%s, so it cannot be created. Set it with a locals rule.", it.Name)
		}
	}
	return nil
}

// createdFile writes the blocks that rules created in m, in the order of the rules.
func (m *module) createdFile(blocks []createdBlock) Patched {
	slices.SortFunc(blocks, func(a, b createdBlock) int { return a.Order - b.Order })
	file := Patched{File: File{Name: m.createdFileName()}, Calls: m.Calls}
	line := 1
	for i, b := range blocks {
		written := b.header + b.body + "\n"
		if i > 0 {
			written = "\n" + written
		}
		lines := strings.Count(written, "\n")
		file.Text = append(file.Text, written...)
		file.Changes = append(file.Changes, Change{OldLine: 1, NewLine: line, NewLines: lines, By: b.by})
		line += lines
	}
	return file
}

// createdFileName returns a name that no file of the module has, whatever its ending. OpenTofu
// would ignore tap_created.tf if there were a tap_created.tofu.
func (m *module) createdFileName() string {
	stem := "tap_created"
	isTaken := func(f File) bool { return strings.EqualFold(text.File(f).Stem(), stem) }
	for n := 2; slices.ContainsFunc(m.Files, isTaken); n++ {
		stem = fmt.Sprintf("tap_created_%d", n)
	}
	return path.Join(m.Dir, stem+".tf")
}
