package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"syscall"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/versions"
)

// show adds provider versions to "show -json".
func (a *app) show() error {
	flags, operands, err := engine.ParseShowFlags(a.inv.Args)
	if err != nil || !flags.On("json") || flags.Value("module") != "" {
		return a.passThrough()
	}
	file := flags.Value("plan")
	if len(operands) > 0 {
		file = operands[0]
	}
	return a.withVersions(file, func(p *project, selection versions.Selection) error {
		return p.stream(versions.NewWriter(os.Stdout, selection), os.Stderr)
	})
}

// providers adds provider versions to "providers schema -json", and caches it.
func (a *app) providers() error {
	if len(a.inv.Args) == 0 || a.inv.Args[0] != "schema" {
		return a.passThrough()
	}
	flags, operands, err := engine.ParseFlags(a.inv.Args[1:])
	if err != nil || !flags.On("json") {
		return a.passThrough()
	}
	return a.withVersions("", func(p *project, selection versions.Selection) error {
		out := versions.NewWriter(os.Stdout, selection)
		release, _ := p.identify() // withVersions has seen it succeed
		var entry *versions.SchemaCache
		if len(operands) == 0 && len(flags.Without("json", "no-color")) == 0 {
			if modules, diags := tfconfig.Modules(p.dir.Path, release.ReadsTofuFiles()); len(diags) == 0 {
				entry = versions.OpenSchemaCache(p.dir, selection, release.String(), modules)
			}
		}
		if entry == nil {
			return p.stream(out, os.Stderr)
		}
		if export, ok := entry.Get(); ok {
			_, err := out.Write(export)
			return err
		}
		var export, warnings bytes.Buffer
		err := p.stream(io.MultiWriter(out, &export), io.MultiWriter(os.Stderr, &warnings))
		if err == nil && warnings.Len() == 0 {
			entry.Put(export.Bytes())
		}
		return err
	})
}

func (a *app) withVersions(file string, body func(*project, versions.Selection) error) error {
	p, err := a.locate()
	if err != nil {
		return err
	}
	release, err := p.identify()
	if err != nil {
		return err
	}
	selection, err := versions.Select(p.dir, file, release.Tofu())
	if err != nil {
		// The engine has the better message, as it needs the same files.
		if engineErr := p.stream(io.Discard, os.Stderr); engineErr != nil {
			return engineErr
		}
		return err
	}
	return body(p, selection)
}

// stream runs the command as it was typed.
func (p *project) stream(stdout, stderr io.Writer) error {
	supervisor, err := process.Supervise()
	if err != nil {
		return err
	}
	defer supervisor.Close()
	code, err := supervisor.Run(process.Command{
		Path: p.engine.Path, Args: p.argv, Env: p.engine.Environ(),
		Stdin: os.Stdin, Stdout: stdout, Stderr: stderr,
	})
	if errors.Is(err, syscall.EPIPE) {
		return exit(process.BrokenPipe)
	}
	return status(code, err)
}
