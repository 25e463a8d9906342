package run

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/versions"
	"github.com/tapguard/tapguard/patcher"
)

// schemasFor answers the in_schema conditions of rules. Nothing is read until one is asked.
func (c *Context) schemasFor(original *tfconfig.Index) func(patcher.SchemaQuery) (bool, error) {
	read := sync.OnceValues(func() (*versions.Schemas, error) {
		export, err := c.schemaExport(original)
		if err != nil {
			return nil, err
		}
		return versions.ReadSchemas(export)
	})
	return func(query patcher.SchemaQuery) (bool, error) {
		schemas, err := read()
		if err != nil {
			return false, err
		}
		return schemas.Has(query)
	}
}

// schemaExport returns what "providers schema -json" prints, from the cache that
// "tf providers schema -json" also uses.
func (c *Context) schemaExport(original *tfconfig.Index) ([]byte, error) {
	release, err := c.findRelease()
	if err != nil {
		return nil, err
	}
	selection, err := versions.Select(c.Dir, "", release.Tofu())
	if err != nil {
		return nil, err
	}
	entry := versions.OpenSchemaCache(c.Dir, selection, release.String(), original)
	if entry != nil {
		if export, ok := entry.Get(); ok {
			return export, nil
		}
	}

	var export, messages bytes.Buffer
	code, err := c.askEngine(&export, &messages, "providers", "schema", "-json", "-no-color")
	if err != nil {
		return nil, err
	}
	if code != 0 {
		return nil, fmt.Errorf(`the engine gives no schemas%s; run "tf init" first`, engineReason(messages.String()))
	}
	if entry != nil && messages.Len() == 0 {
		entry.Put(export.Bytes())
	}
	return export.Bytes(), nil
}

// askEngine runs a command that changes nothing, on the user's own files.
func (c *Context) askEngine(stdout, stderr *bytes.Buffer, line ...string) (int, error) {
	e, err := c.findEngine()
	if err != nil {
		return 0, err
	}
	supervisor, err := process.Supervise()
	if err != nil {
		return 0, err
	}
	defer supervisor.Close()
	return supervisor.Run(process.Command{
		Path:   e.Path,
		Args:   engine.WithChdir(c.Invocation.Chdir, line),
		Env:    e.Environ(c.Env).Without(engine.ArgVariables(line[0])...).Without("TF_CLI_ARGS_providers_schema"),
		Stdout: stdout,
		Stderr: stderr,
	})
}

// engineReason returns the summary of the engine's first error, in parentheses.
func engineReason(messages string) string {
	for line := range strings.Lines(messages) {
		if summary, ok := strings.CutPrefix(line, "Error: "); ok {
			return " (" + strings.TrimSpace(summary) + ")"
		}
	}
	return ""
}
