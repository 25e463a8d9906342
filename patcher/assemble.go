package patcher

import (
	"slices"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// assemble makes files of what patching left in the targets.
func (c *configuration) assemble() Result {
	var result Result
	for _, m := range c.modules {
		files, blocks := m.assemble()
		result.Files = append(result.Files, files...)
		result.Blocks += blocks
	}
	return result
}

// assemble returns the module's changed files, and how many of its blocks changed.
func (m *module) assemble() (files []Patched, blocks int) {
	edits := map[*text.Document][]text.Edit{}
	removals := map[*text.Document][]text.Removal{}
	var created []createdBlock
	for _, t := range m.targets {
		isRemoved := t.deleted != nil && len(t.blocks) > 0
		if isRemoved {
			for _, b := range t.blocks {
				removals[b.Doc] = append(removals[b.Doc], text.Removal{Block: b, By: t.deleted.by})
			}
		}
		for _, b := range t.edited {
			edits[b.Doc] = append(edits[b.Doc], b.edits...)
		}
		created = append(created, t.created...)
		if isRemoved || len(t.edited)+len(t.created) > 0 {
			blocks++
		}
	}

	docs := slices.DeleteFunc(slices.Clone(m.docs), func(d *text.Document) bool { return len(edits[d])+len(removals[d]) == 0 })
	files = make([]Patched, len(docs))
	inParallel(len(docs), func(i int) {
		doc := docs[i]
		spliced, changes := doc.Splice(append(edits[doc], doc.Removals(removals[doc])...))
		files[i] = Patched{File: File{Name: doc.Name, Text: spliced}, Changes: make([]Change, len(changes)), Calls: m.Calls}
		for j, change := range changes {
			files[i].Changes[j] = Change(change)
		}
	})
	if len(created) > 0 {
		files = slices.Concat(files, []Patched{m.createdFile(created)})
	}
	return files, blocks
}
