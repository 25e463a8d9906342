package versions

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/cache"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/patcher"
)

// A SchemaCache is the cache entry for one directory's schema export.
type SchemaCache struct {
	key cache.Key
	// needed lists the providers that an export must cover to be kept.
	needed []string
}

// OpenSchemaCache returns the entry for the given engine and modules, or nil
// if the export must not be cached.
func OpenSchemaCache(dir tfconfig.Dir, s Selection, engine string, modules []patcher.Module) *SchemaCache {
	if len(s.Overridden) > 0 {
		return nil
	}
	parts := []string{"schema", engine, string(s.Lock), dir.Backend().Type}
	for _, module := range modules {
		names, ok := requirements(module)
		if !ok {
			return nil
		}
		parts = append(parts, fmt.Sprint(module.Calls, names))
	}
	// The engine fails where a locked provider is not installed.
	locked := slices.Sorted(maps.Keys(s.Locked))
	for _, address := range locked {
		found, _ := filepath.Glob(filepath.Join(globEscape(dir.Data("providers", address, *s.Locked[address])), "*", "terraform-provider-*"))
		parts = append(parts, fmt.Sprint(len(found)))
	}

	// State has a say as well. Where it cannot be read, an export is kept only
	// if state could add no installed provider to it.
	c := new(SchemaCache)
	if inState, ok := stateProviders(dir); ok {
		parts = append(parts, inState...)
	} else {
		c.needed = locked
	}
	c.key = cache.NewKey(parts...)
	return c
}

// Get returns the export as the engine wrote it.
func (c *SchemaCache) Get() ([]byte, bool) { return cache.Get(c.key) }

// Put keeps the export of a run that succeeded without a warning.
func (c *SchemaCache) Put(export []byte) {
	uncovered := func(address string) bool { return !Mentions(export, address) }
	if bytes.HasPrefix(export, []byte("{")) && !slices.ContainsFunc(c.needed, uncovered) {
		cache.Put(c.key, export)
	}
}

var globEscape = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace

var providerUsers = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "terraform"},
	{Type: "import"},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "check", LabelNames: []string{"name"}},
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "ephemeral", LabelNames: []string{"type", "name"}},
	{Type: "action", LabelNames: []string{"type", "name"}},
}}

// requirements sums up what decides which providers a module uses, so that
// other edits leave the cache warm. It reports false if a file does not parse.
func requirements(module patcher.Module) ([]string, bool) {
	found := map[string]bool{}
	for _, file := range module.Files {
		body, diags := tfconfig.ParseFile(file.Name, file.Text)
		content, _, more := body.PartialContent(providerUsers)
		if diags.Extend(more).HasErrors() {
			return nil, false
		}
		for _, block := range content.Blocks {
			switch block.Type {
			case "terraform", "import", "check":
				found[string(tfconfig.Extent(block).SliceBytes(file.Text))] = true
			default:
				name, _, _ := strings.Cut(block.Labels[0], "_")
				if attr := tfconfig.Attribute(block.Body, "provider"); attr != nil {
					name = string(attr.Expr.Range().SliceBytes(file.Text))
				}
				found[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found)), true
}

var providerInState = regexp.MustCompile(`provider\[\\"([^\\]+)`)

func stateProviders(dir tfconfig.Dir) ([]string, bool) {
	state, local := dir.State("", "", "")
	if !local {
		return nil, false
	}
	text, err := os.ReadFile(dir.Abs(state.Read))
	if err != nil && !errors.Is(err, os.ErrNotExist) || bytes.Contains(text, []byte(`"encrypted_data"`)) {
		return nil, false
	}
	found := map[string]bool{}
	for _, match := range providerInState.FindAllSubmatch(text, -1) {
		found[string(match[1])] = true
	}
	return slices.Sorted(maps.Keys(found)), true
}
