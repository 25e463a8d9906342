package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/tapguard/tapguard/internal/adopt"
	"github.com/tapguard/tapguard/internal/adopt/bundle"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/survey"
)

// Deployed is how a bundle was deployed: what "tf guard adopt" and "tf guard handover" both start from.
type Deployed struct {
	Bundle, Config string   // the files' names
	Set            []string // as for uds deploy --set
	EngineArgs     []string // flags for the engine
}

// readBundle reads the bundle, if one is named, and all that set its variables.
func (c *Context) readBundle(d Deployed) (*bundle.Bundle, bundle.Settings, error) {
	if d.Bundle == "" {
		return nil, bundle.Settings{}, nil
	}
	settings := bundle.Settings{Environ: c.Env, Set: d.Set, Dir: c.Dir.Path}
	b, bundleErr := bundle.Read(c.Dir.Path, d.Bundle)

	name := cmp.Or(d.Config, c.defaultUDSConfig())
	if name == "" {
		return b, settings, bundleErr
	}
	if d.Config == "" {
		c.say(severityNone, "using "+report.Printable(name)+", as UDS CLI would from here")
	}
	config, err := bundle.ReadConfig(c.Dir.Path, name)
	if err == nil {
		settings.Config = *config
	}
	return b, settings, errors.Join(bundleErr, err)
}

// defaultUDSConfig returns the file that UDS CLI would read, if any.
func (c *Context) defaultUDSConfig() string {
	if name := c.Env.Get("UDS_CONFIG"); name != "" {
		return name
	}
	for _, dir := range []string{"", filepath.Join(c.Env.Get("HOME"), ".uds")} {
		for _, name := range []string{"uds-config.yaml", "uds-config.yml"} {
			if path := filepath.Join(dir, name); exists(c.Dir.Abs(path)) {
				return path
			}
		}
	}
	return ""
}

// adoptionInput reads the files, the directory's state and the cluster's records.
func (c *Context) adoptionInput(ctx context.Context, d Deployed) (adopt.Input, error) {
	b, settings, err := c.readBundle(d)
	if err != nil {
		return adopt.Input{}, err
	}
	directory, err := c.adoptingDirectory(d.EngineArgs)
	if err != nil {
		return adopt.Input{}, err
	}
	client, err := c.openCluster()
	if err != nil {
		return adopt.Input{}, fmt.Errorf("the cluster cannot be read: %w", err)
	}
	view := client.Read(ctx)
	if !view.Listed || view.UID == "" {
		return adopt.Input{}, fmt.Errorf("the cluster cannot be read: %s", view.Problem)
	}
	return adopt.Input{
		Bundle:    b,
		Settings:  settings,
		Directory: directory,
		Cluster:   adopt.Cluster{Context: client.Context, UID: view.UID, Records: view.Records},
		Reader:    survey.NewLookup(c.Config, c.Env.Get, client, settings.Insecure()),
	}, nil
}

func (c *Context) adoptingDirectory(engineArgs []string) (adopt.Directory, error) {
	index := c.Config.Index
	directory := adopt.Directory{
		Path:         c.Dir.Path,
		HasTerraform: index.HasTerraformBlock(),
		RequiresUDS:  index.RequiresUDS(),
		HasProvider:  index.HasProviderBlock("uds"),
		Declares:     index.Declares,
		Managed:      map[fact.ID]string{},
	}
	// Without a state there is nothing to ask the engine, so tf init can come later.
	if local := c.localState(nil); local != nil && !exists(c.Dir.Abs(local.Read)) {
		return directory, nil
	}
	state, err := c.managedPackages(engineArgs)
	for _, managed := range state {
		directory.Managed[managed.ID()] = managed.Address
	}
	return directory, err
}

// sayEach prints every error of a joined one. They quote names from files and from the cluster.
func (c *Context) sayEach(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			c.sayEach(each)
		}
		return
	}
	c.say(severityError, report.Printable(err.Error()))
}

// sayWarnings prints what an adoption or a handover leaves to the user.
func (c *Context) sayWarnings(warnings []string, changes bool) {
	for _, warning := range warnings {
		c.say(severityWarning, report.Printable(warning))
	}
	if changes {
		c.say(severityHint, "the cluster has settings that these files do not give; "+
			"name all that uds deploy had with -bundle, -config, -set and UDS_* variables, or edit the blocks")
	}
}
