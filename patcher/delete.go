package patcher

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A deletion records that a rule removed the blocks which the files had for a target.
type deletion struct {
	by    *text.Author
	names []string // the target's own name, or those of the locals that it held
}

// delete removes the target with its overrides.
func (d *draft) delete(s *step) {
	// A module block may be deleted although its source is frozen. It does no harm if init
	// installs a module that nothing calls.
	if len(d.frozen) > 0 && d.kind != "module" {
		d.fail(s.deletion.Declared, errFrozen(d.frozen[0]))
		return
	}
	if d.deleted == nil {
		d.deleted = &deletion{by: s.deletion}
	}
	if d.kind == "locals" {
		d.deleted.names = append(d.deleted.names, d.body.Keys()...)
	} else {
		d.deleted.names = []string{d.name}
	}
	d.body.Layers = nil
	d.created = nil
	s.effect = Deleted
}

// lostNames returns the names that a rule deleted and that no later rule created again.
func (t *target) lostNames() []string {
	switch {
	case t.deleted == nil:
		return nil
	case len(t.created) == 0:
		return t.deleted.names
	case t.kind == "locals":
		remaining := t.patchedBody()
		return slices.DeleteFunc(slices.Clone(t.deleted.names), func(name string) bool { return remaining.Get(name).Exists() })
	default:
		return nil
	}
}

// patchedBody returns the target as all rules leave it, not yet parsed.
func (t *target) patchedBody() *tree.Body {
	body := tree.Layered()
	for _, b := range t.blocks {
		source := b.Body()
		if i := slices.IndexFunc(t.edited, func(e editedBlock) bool { return e.Block == b }); i >= 0 {
			source = b.Edited(t.edited[i].edits)
		}
		if t.deleted == nil && text.SizeExcess(source) == "" {
			body.Layers = append(body.Layers, tree.BlockBody(b, source))
		}
	}
	for _, b := range t.created {
		body.Layers = append(body.Layers, tree.NewBody(b.body, nil).AsTopLevel(t.kind))
	}
	return body
}

// losses holds what one module can no longer refer to.
type losses struct {
	byReference map[string]*target // such as "data.t.x", and the deleted target
	lastNames   map[string]bool    // of those references, to find the blocks worth parsing
}

// checkDeletions reports each reference to a deleted block, at the rule that deleted it.
func (c *configuration) checkDeletions() {
	lost := map[*module]losses{}
	lose := func(m *module, t *target, reference ...string) {
		if _, known := lost[m]; !known {
			lost[m] = losses{map[string]*target{}, map[string]bool{}}
		}
		lost[m].byReference[strings.Join(reference, ".")] = t
		lost[m].lastNames[reference[len(reference)-1]] = true
	}
	for _, t := range c.targets() {
		for _, name := range t.lostNames() {
			if prefix := t.referencePrefix(); prefix != nil {
				lose(t.module, t, append(prefix, name)...)
			}
			for _, call := range t.module.Calls {
				parent, child := splitCall(call)
				switch {
				case call == "":
				case t.kind == "output":
					lose(c.byCall[parent], t, "module", child, name)
				case t.kind == "variable":
					t.checkNotPassed(c.byCall[parent].block("module", child))
				}
			}
		}
	}

	for _, m := range c.modules {
		if l, ok := lost[m]; ok {
			for _, t := range m.targets {
				l.check(t)
			}
		}
	}
}

// referencePrefix returns what precedes the target's name in a reference from its
// own module, or nil if there can be none.
func (t *target) referencePrefix() []string {
	switch {
	case t.kind == "resource", t.kind == "provider" && t.isAlias:
		return []string{t.typ}
	case t.kind == "data", t.kind == "ephemeral":
		return []string{t.kind, t.typ}
	case t.kind == "module":
		return []string{"module"}
	case t.kind == "variable":
		return []string{"var"}
	case t.kind == "locals":
		return []string{"local"}
	default:
		return nil
	}
}

// check reports each reference from a remaining block to a deleted one.
func (l losses) check(user *target) {
	if user.kind == "moved" || user.kind == "removed" {
		return // these are about what is no longer declared
	}
	body := user.patchedBody()
	if !slices.ContainsFunc(body.Layers, l.mayBeIn) {
		return
	}
	reported := map[string]bool{}
	for _, ref := range referencesInEffect(user.kind, body) {
		for length := 2; length <= min(len(ref), 3); length++ {
			spelt := strings.Join(ref[:length], ".")
			if gone := l.byReference[spelt]; gone != nil && !reported[spelt] {
				reported[spelt] = true
				gone.failAsUsed(user, "refers to "+spelt)
			}
		}
	}
}

func (l losses) mayBeIn(body *tree.Node) bool {
	isSeparator := func(r rune) bool {
		return r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	}
	for word := range strings.FieldsFuncSeq(body.Source(), isSeparator) {
		if l.lastNames[word] {
			return true
		}
	}
	return false
}

// referencesInEffect returns the references that the engine will see in a body. It leaves out
// attributes that an override file replaces. It also leaves out the data block of a check,
// which is a target of its own.
func referencesInEffect(kind string, body *tree.Body) []tree.Reference {
	var refs []tree.Reference
	for _, layer := range body.Layers {
		for _, it := range layer.Items() {
			inEffect := body.Get(it.Name).Expr
			isHidden := inEffect != nil && inEffect != it.Value
			if !isHidden && it.Name != "//" && (kind != "check" || it.Name != "data") {
				refs = append(refs, it.Value.References()...)
			}
		}
	}
	return refs
}

// checkNotPassed reports a deleted variable that a module block still sets.
func (t *target) checkNotPassed(caller *target) {
	if caller != nil && caller.patchedBody().Get(t.name).Exists() {
		t.failAsUsed(caller, "sets "+t.name)
	}
}

func (t *target) failAsUsed(user *target, use string) {
	t.fail(t.deleted.by.Declared, tree.Fail("Deleted block is still used",
		"this rule deletes the block, but %s still %s. Patch or delete that block too.", user, use))
}
