package run

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/shadow"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/versions"
	"github.com/tapguard/tapguard/patcher"
)

// schemasFor answers the in_schema conditions of rules. Nothing is read until one is asked.
//
// The engine opens the state before it gives a schema. Where that takes a backend or
// a key, each provider's schema is read apart from the configuration. So in_schema
// works wherever validate does, as after "init -backend=false".
func (c *Context) schemasFor(original *tfconfig.Index) func(patcher.SchemaQuery) (bool, error) {
	var mu sync.Mutex
	readers := map[string]func() (*versions.Schemas, error){} // by provider, or "" for all of them
	readsApart := sync.OnceValue(original.ConfiguresState)
	return func(query patcher.SchemaQuery) (bool, error) {
		provider := ""
		if readsApart() {
			provider = query.Provider
		}
		mu.Lock()
		if readers[provider] == nil {
			readers[provider] = sync.OnceValues(func() (*versions.Schemas, error) { return c.readSchemas(original, provider) })
		}
		schemas, err := readers[provider]()
		mu.Unlock()
		if err != nil {
			return false, err
		}
		return schemas.Has(query)
	}
}

// readSchemas reads the schemas of one provider, or of the whole configuration if provider is "".
// The latter share their cache entry with "tf providers schema -json".
func (c *Context) readSchemas(original *tfconfig.Index, provider string) (*versions.Schemas, error) {
	release, err := c.findRelease()
	if err != nil {
		return nil, err
	}
	selection, err := versions.Select(c.Dir, "", release.Tofu())
	if err != nil {
		return nil, err
	}
	var entry *versions.SchemaCache
	if provider == "" {
		entry = versions.OpenSchemaCache(c.Dir, selection, release.String(), original)
	} else {
		entry = versions.OpenProviderCache(c.Dir, selection, release.String(), provider)
	}
	if entry != nil {
		if export, ok := entry.Get(); ok {
			return versions.ReadSchemas(export)
		}
	}

	dir, env := c.Invocation.Chdir, c.Env
	if provider != "" {
		scratch, err := shadow.NewScratch(c.Dir.Path)
		if err != nil {
			return nil, err
		}
		defer discard(c.Call, scratch, false)
		if err := versions.RequireAlone(scratch.Path, c.Dir, selection, provider); err != nil {
			return nil, err
		}
		dir = scratch.Path
		env = env.Without("TF_DATA_DIR", "TF_WORKSPACE", "TF_ENCRYPTION").With(release.ShimSetting())
	}
	export, warned, err := c.exportSchemas(dir, env)
	if err != nil {
		return nil, err
	}
	if entry != nil && !warned {
		entry.Put(export)
	}
	return versions.ReadSchemas(export)
}

// exportSchemas runs "providers schema -json" in dir, and reports whether the engine warned of anything.
func (c *Context) exportSchemas(dir string, env engine.Env) (export []byte, warned bool, err error) {
	e, err := c.findEngine()
	if err != nil {
		return nil, false, err
	}
	supervisor, err := process.Supervise()
	if err != nil {
		return nil, false, err
	}
	defer supervisor.Close()

	var stdout, stderr bytes.Buffer
	code, err := supervisor.Run(process.Command{
		Path:   e.Path,
		Args:   engine.WithChdir(dir, []string{"providers", "schema", "-json", "-no-color"}),
		Env:    e.Environ(env).Without(engine.ArgVariables("providers")...).Without("TF_CLI_ARGS_providers_schema"),
		Stdout: &stdout,
		Stderr: &stderr,
	})
	if err == nil && code != 0 {
		err = fmt.Errorf(`the engine gives no schemas%s; run "tf init" first`, engineReason(stderr.String()))
	}
	return stdout.Bytes(), stderr.Len() > 0, err
}

// engineReason returns the summary of the engine's first error, in parentheses. It is only shown, and decides nothing.
func engineReason(messages string) string {
	for line := range strings.Lines(messages) {
		if summary, ok := strings.CutPrefix(line, "Error: "); ok {
			return " (" + strings.TrimSpace(summary) + ")"
		}
	}
	return ""
}
