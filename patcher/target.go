package patcher

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// A module is a [Module] whose files have been outlined.
type module struct {
	Module
	docs      []*text.Document
	targets   []*target
	addressed map[identity]*target
	byName    catalog // the first of the targets, filled in when a rule first has a name_match

	// These are read from the files on first use.
	providerSources func() map[string]string
	objects         func() map[string]bool
}

// An identity is what a block has in common with its overrides. If a kind of block has no type
// or no name, that field repeats the kind, as in {"locals", "locals", "locals"}.
type identity struct {
	blockType
	name    string
	isAlias bool // name is a provider's alias
}

// A blockType is a kind of block with its type, such as resource "aws_s3_bucket".
type blockType struct{ kind, typ string }

// A target is what a rule patches: a top-level block together with its overrides,
// or all the locals of a module.
type target struct {
	identity
	module *module
	index  int           // into the module's targets
	blocks []*text.Block // the primary file's first; none if only a rule creates it

	steps  []step   // in the order of the rules
	frozen []string // the arguments that init reads

	// The results of patching.
	growth  tree.Growth
	edited  []editedBlock
	created []createdBlock
	deleted *deletion
	diags   hcl.Diagnostics
}

func identify(kind string, labels []string, alias string) identity {
	id := identity{blockType: blockType{kind, kind}, name: kind}
	switch {
	case kind == "provider":
		id.typ, id.name, id.isAlias = labels[0], cmp.Or(alias, labels[0]), alias != ""
	case len(labels) == 2:
		id.typ, id.name = labels[0], labels[1]
	case len(labels) == 1:
		id.name = labels[0]
	}
	return id
}

// newModule groups the blocks of a module's documents into targets.
func newModule(source Module, docs []*text.Document) *module {
	m := &module{Module: source, docs: docs, addressed: map[identity]*target{}}
	m.providerSources = sync.OnceValue(m.requiredProviders)
	m.objects = sync.OnceValue(m.findObjects)
	for _, overrides := range []bool{false, true} {
		for _, doc := range docs {
			if doc.IsOverride != overrides {
				continue
			}
			for _, b := range doc.Blocks {
				t := m.targetFor(identify(b.Kind, b.Labels, aliasOf(b)))
				t.blocks = append(t.blocks, b)
			}
		}
	}
	return m
}

// targetFor returns the target with an identity, and adds it if there is none.
func (m *module) targetFor(id identity) *target {
	hasAddress := id.kind != "import" && id.kind != "moved" && id.kind != "removed"
	if t := m.addressed[id]; t != nil && hasAddress {
		return t
	}
	t := &target{identity: id, module: m, index: len(m.targets)}
	m.targets = append(m.targets, t)
	m.addressed[id] = t
	return t
}

// shortlist returns, in order, the targets whose name the globs may match.
func (m *module) shortlist(names globs) []*target {
	if names == nil {
		return m.targets
	}
	if m.byName == nil {
		for i, t := range m.targets {
			m.byName.add(i, t.name)
		}
		m.byName.sort()
	}
	var targets []*target
	for _, i := range names.shortlist(len(m.byName), m.byName.candidates) {
		targets = append(targets, m.targets[i])
	}
	return append(targets, m.targets[len(m.byName):]...) // Rules have created these since.
}

// block returns the target of a kind that has one label or none, or nil.
func (m *module) block(kind string, labels ...string) *target {
	if m == nil {
		return nil
	}
	return m.addressed[identify(kind, labels, "")]
}

func aliasOf(b *text.Block) string {
	if b.Kind != "provider" {
		return ""
	}
	n, _ := parseBlock(b) // patching it reports any error
	if n == nil {
		return ""
	}
	alias, _ := n.Field("alias").Text()
	return alias
}

// parseBlock returns a block's body, or nil.
func parseBlock(b *text.Block) (*tree.Node, hcl.Diagnostics) {
	if limit := text.SizeExcess(b.Body()); limit != "" {
		return nil, text.Refusal("Block too large", fmt.Sprintf("The block at %s is larger than the limit of %s for one that rules read.", b.Where(), limit))
	}
	n := tree.BlockBody(b, b.Body())
	diags := n.Parse()
	if diags.HasErrors() {
		first := diags[0]
		return nil, b.Doc.ErrorAt(b.Start+max(first.Subject.Start.Byte, 0), first.Summary, first.Detail)
	}
	return n, nil
}

// parse returns the target's merged body as the files have it, or nil.
func (t *target) parse() (*tree.Body, hcl.Diagnostics) {
	body := tree.Layered()
	for _, b := range t.blocks {
		n, diags := parseBlock(b)
		if n == nil {
			return nil, diags
		}
		body.Layers = append(body.Layers, n)
	}
	return body, nil
}

// address returns the target's address in one call of its module.
func (t *target) address(call string) string {
	var parts []string
	for _, name := range levels(call) {
		parts = append(parts, "module", name)
	}
	switch t.kind {
	case "resource":
		parts = append(parts, t.typ, t.name)
	case "variable":
		parts = append(parts, "var", t.name)
	default:
		parts = append(parts, slices.Compact([]string{t.kind, t.typ, t.name})...)
	}
	return strings.Join(parts, ".")
}

// location returns where the target is declared: in a file of its module, or else in a rule.
func (t *target) location() (file string, line int) {
	if len(t.blocks) > 0 {
		return t.blocks[0].Doc.Name, t.blocks[0].Line
	}
	declared := t.steps[0].creation.Declared
	return declared.Filename, declared.Start.Line
}

// String returns the target's address, and where it is declared.
func (t *target) String() string {
	file, line := t.location()
	return fmt.Sprintf("%s (%s:%d)", t.address(t.module.Calls[0]), file, line)
}
