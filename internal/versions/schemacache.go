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

	"github.com/tapguard/tapguard/internal/cache"
	"github.com/tapguard/tapguard/internal/tfconfig"
)

// A SchemaCache is the cache entry for one directory's schema export.
type SchemaCache struct {
	key cache.Key
	// needed lists the providers that an export must cover to be kept.
	needed []string
}

// OpenSchemaCache returns the entry for the given engine and modules, or nil
// if the export must not be cached.
func OpenSchemaCache(dir tfconfig.Dir, s Selection, engine string, index *tfconfig.Index) *SchemaCache {
	if len(s.Overridden) > 0 {
		return nil
	}
	users, ok := index.ProviderUsers()
	if !ok {
		return nil
	}
	parts := append([]string{"schema", engine, string(s.Lock), dir.Backend.Type}, users...)
	parts = append(parts, installed(dir, s))

	// The export also covers the providers that only the state uses. If the state cannot
	// be read, an export is kept only when it covers every locked provider anyway.
	c := new(SchemaCache)
	if inState, ok := stateProviders(dir); ok {
		parts = append(parts, inState...)
	} else {
		c.needed = slices.Collect(maps.Keys(s.Locked))
	}
	c.key = cache.NewKey(parts...)
	return c
}

// OpenProviderCache returns the entry for the export of one provider alone, or nil
// if it must not be cached.
func OpenProviderCache(dir tfconfig.Dir, s Selection, engine, source string) *SchemaCache {
	if len(s.Overridden) > 0 {
		return nil
	}
	return &SchemaCache{key: cache.NewKey("provider schema", engine, string(s.Lock), source, installed(dir, s))}
}

// installed counts the programs of each locked provider. It is part of a key, because
// the engine gives no export while one of them is missing.
func installed(dir tfconfig.Dir, s Selection) string {
	var counts []int
	for _, address := range slices.Sorted(maps.Keys(s.Locked)) {
		found, _ := filepath.Glob(filepath.Join(globEscape(dir.Data("providers", address, *s.Locked[address])), "*", "terraform-provider-*"))
		counts = append(counts, len(found))
	}
	return fmt.Sprint(counts)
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
