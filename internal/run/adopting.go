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
	"github.com/tapguard/tapguard/internal/zarf"
)

// Deployed is how a bundle was deployed: what "tf guard adopt" and "tf guard handover" both start from.
type Deployed struct {
	Bundle, Config string   // the files' names
	Set            []string // as for uds deploy --set
	EngineArgs     []string // flags for the engine
}

// readBundle reads the bundle, if one is named, and all that set its variables.
func (c *Context) readBundle(d Deployed, architecture string) (*bundle.Bundle, bundle.Settings, error) {
	if d.Bundle == "" {
		return nil, bundle.Settings{}, nil
	}
	if bundle.IsHCL(d.Bundle) {
		return bundle.ReadHCL(bundle.HCLDeployment{Dir: c.Dir.Path, Bundle: d.Bundle, Config: d.Config, Set: d.Set, Architecture: architecture})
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

// defaultBundle returns the bundle in the directory. If there is one of each format, that is the YAML one.
func (c *Context) defaultBundle() string {
	const inYAML, inHCL = "uds-bundle.yaml", "bundle.uds.hcl"
	if exists(c.Dir.Abs(inHCL)) && !exists(c.Dir.Abs(inYAML)) {
		return inHCL
	}
	return inYAML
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

// adoptionInput reads the cluster's records, the files, and the directory's state.
func (c *Context) adoptionInput(ctx context.Context, d Deployed) (adopt.Input, error) {
	// A bundle in HCL can depend on the cluster's architecture. A mistake in a file is still reported first.
	client, cluster, clusterErr := c.adoptedCluster(ctx)
	b, settings, err := c.readBundle(d, cluster.Architecture())
	if err != nil {
		return adopt.Input{}, err
	}
	directory, err := c.adoptingDirectory(d.EngineArgs)
	if err != nil {
		return adopt.Input{}, err
	}
	if clusterErr != nil {
		return adopt.Input{}, fmt.Errorf("the cluster cannot be read: %w", clusterErr)
	}
	lookup := survey.NewLookup(c.Config, c.Env.Get, client, settings.Insecure())
	return adopt.Input{
		Bundle:    b,
		Settings:  settings,
		Directory: directory,
		Cluster:   cluster,
		Reader:    lookup,
		Provider:  adopt.Provider{Row: c.installedProviderRow(), ForcesConflicts: lookup.ForcesConflicts()},
		NoDryRun:  c.Policy.For(c.Dir.Workspace).NoDryRun,
	}, nil
}

func (c *Context) adoptedCluster(ctx context.Context) (*zarf.Client, adopt.Cluster, error) {
	client, err := c.openCluster()
	if err != nil {
		return nil, adopt.Cluster{}, err
	}
	view := client.Read(ctx)
	if !view.Listed || view.UID == "" {
		return nil, adopt.Cluster{}, errors.New(view.Problem)
	}
	return client, adopt.Cluster{Context: client.Context, UID: view.UID, Records: view.Records}, nil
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
