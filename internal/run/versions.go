package run

import (
	"bytes"
	"io"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/versions"
)

// Show adds provider versions to "show -json".
func Show(call Call) error {
	flags, operands, err := engine.ParseShowFlags(call.Invocation.Args)
	if err != nil || !flags.On("json") || flags.Value("module") != "" {
		return PassThrough(call)
	}
	file := flags.Value("plan")
	if len(operands) > 0 {
		file = operands[0]
	}
	c, selection, err := selectVersions(call, file)
	if err != nil {
		return err
	}
	return c.runAsTyped(versions.NewWriter(c.Stdout, selection), c.Stderr)
}

// Providers adds provider versions to "providers schema -json", and caches it.
func Providers(call Call) error {
	args := call.Invocation.Args
	if len(args) == 0 || args[0] != "schema" {
		return PassThrough(call)
	}
	flags, operands, err := engine.ParseFlags(args[1:])
	if err != nil || !flags.On("json") {
		return PassThrough(call)
	}
	c, selection, err := selectVersions(call, "")
	if err != nil {
		return err
	}

	out := versions.NewWriter(c.Stdout, selection)
	var entry *versions.SchemaCache
	if len(operands) == 0 && len(flags.Without("json", "no-color")) == 0 {
		entry = c.schemaCache(selection)
	}
	if entry == nil {
		return c.runAsTyped(out, c.Stderr)
	}
	if export, ok := entry.Get(); ok {
		_, err := out.Write(export)
		return err
	}
	var export, warnings bytes.Buffer
	err = c.runAsTyped(io.MultiWriter(out, &export), io.MultiWriter(c.Stderr, &warnings))
	if err == nil && warnings.Len() == 0 {
		entry.Put(export.Bytes())
	}
	return err
}

// schemaCache returns the directory's entry, or nil if its export must not be cached.
func (c *Context) schemaCache(selection versions.Selection) *versions.SchemaCache {
	release, err := c.findRelease()
	config, diags := tfconfig.Load(tfconfig.NoRules(c.Dir), c.readsTofuFiles)
	if err != nil || len(diags) > 0 {
		return nil
	}
	return versions.OpenSchemaCache(c.Dir, selection, release.String(), config.Index)
}

// selectVersions reads what decides the provider versions of a plan or state file, or else of the directory.
func selectVersions(call Call, file string) (*Context, versions.Selection, error) {
	var none versions.Selection
	c, err := locate(call)
	if err != nil {
		return nil, none, err
	}
	release, err := c.findRelease()
	if err != nil {
		return nil, none, err
	}
	selection, err := versions.Select(c.Dir, file, release.Tofu())
	if err == nil {
		return c, selection, nil
	}
	// The engine has the better message, as it needs the same files.
	if engineErr := c.runAsTyped(io.Discard, c.Stderr); engineErr != nil {
		return nil, none, engineErr
	}
	return nil, none, err
}
