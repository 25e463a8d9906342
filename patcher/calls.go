package patcher

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// A call path names a module by the module blocks that lead to it, as in "app.db".

func levels(call string) []string {
	return strings.FieldsFunc(call, func(r rune) bool { return r == '.' })
}

func joinCall(parent, child string) string { return strings.TrimPrefix(parent+"."+child, ".") }

func splitCall(call string) (parent, child string) {
	i := strings.LastIndexByte(call, '.')
	return call[:max(i, 0)], call[i+1:]
}

// Children returns the source of each module block in m, by the block's name.
// A source that is not written out is "". Files that cannot be read are reported,
// and the others still contribute.
func (m Module) Children() (map[string]string, hcl.Diagnostics) {
	var docs []*text.Document
	var diags hcl.Diagnostics
	for _, f := range m.Files {
		if !text.File(f).IsJSON() && !bytes.Contains(f.Text, []byte("module")) {
			continue
		}
		doc, problems := text.Outline(text.File(f))
		diags = diags.Extend(problems)
		if doc != nil {
			doc.Blocks = slices.DeleteFunc(doc.Blocks, func(b *text.Block) bool { return b.Kind != "module" })
			docs = append(docs, doc)
		}
	}

	sources := map[string]string{}
	for _, t := range newModule(m, docs).targets {
		body, problems := t.parse()
		diags = diags.Extend(problems)
		sources[t.name] = ""
		if body != nil {
			sources[t.name], _ = body.Get("source").Expr.Text()
		}
	}
	return sources, diags
}

// callSources holds the source of each module call, by call path.
type callSources map[string]string

// sourcesIn reads the sources of all calls, if a rule asks for them.
func (r *Rules) sourcesIn(modules []Module) callSources {
	if !slices.ContainsFunc(r.rules, func(rule *rule) bool { return rule.sources != nil }) {
		return nil
	}
	sources := callSources{}
	record := func(call, source string) {
		if source == "" && r.inputs.InstalledSource != nil {
			source = r.inputs.InstalledSource(call)
		}
		sources[call] = withoutPublicRegistry(source)
	}
	for _, m := range modules {
		children, _ := m.Children() // Apply reports the same errors
		for _, call := range m.Calls {
			record(call, sources[call]) // no module block calls the module of a test
			for name, source := range children {
				record(joinCall(call, name), source)
			}
		}
	}
	return sources
}

// spellings returns the sources that source_match compares for the module at call. A local
// module inside a downloaded one has the source "DOWNLOADED//SUBDIR". Any other local module
// has two: its source as written, and its path from the root.
func (s callSources) spellings(call string) []string {
	if call == "" {
		return nil
	}
	subdir := "."
	for outer := call; outer != ""; outer, _ = splitCall(outer) {
		source, isCall := s[outer]
		switch {
		case !isCall: // A test's module has a path such as "test.tests.main.setup", whose outer levels are no calls.
		case strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../"):
			subdir = path.Join(source, subdir)
		case outer == call:
			return []string{source}
		default:
			return []string{source + "//" + subdir}
		}
	}
	if !strings.HasPrefix(subdir, "../") {
		subdir = "./" + subdir
	}
	return []string{s[call], subdir}
}

// withoutPublicRegistry drops the host that each engine assumes where none is given.
func withoutPublicRegistry(source string) string {
	return strings.TrimPrefix(strings.TrimPrefix(source, "registry.opentofu.org/"), "registry.terraform.io/")
}
