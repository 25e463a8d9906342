package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/inventory"
	"github.com/tapguard/tapguard/internal/report"
)

// GuardInventory is "tf guard inventory".
type GuardInventory struct {
	Format     string
	Import     bool     // print import and resource blocks
	EngineArgs []string // flags for the engine
}

// Run carries out the command.
func (g GuardInventory) Run(call Call) error {
	switch {
	case g.Format != "text" && g.Format != "json":
		return fmt.Errorf("there is no format %q; use text or json", g.Format)
	case g.Import && g.Format != "text":
		return errors.New("-import prints HCL, and takes no -format")
	}
	c, err := load(call, "")
	if err != nil {
		return err
	}
	state, err := c.managedPackages(g.EngineArgs)
	if err != nil {
		return err
	}
	inv, err := c.takeInventory(context.Background(), state)
	switch {
	case err != nil:
		return fmt.Errorf("the cluster cannot be read: %w", err)
	case g.Import:
		return inv.WriteImports(c.Stdout, func(address string) bool { return c.Config.Index.Position(address).File != "" })
	case g.Format == "json":
		return report.WriteDocument(c.Stdout, inv)
	}
	return inv.WriteText(c.Stdout)
}

// managedPackages asks the engine for the packages in state. An empty directory
// has no state, and then needs no engine either.
func (c *Context) managedPackages(engineArgs []string) ([]change.Package, error) {
	flags, _, err := engine.ParseFlags(engineArgs)
	if err != nil {
		return nil, err
	}
	local := c.localState(nil)
	if len(c.Config.Original[0].Files) == 0 && local != nil && !exists(c.Dir.Abs(local.Read)) {
		return nil, nil
	}

	var shown []byte
	err = c.inSession(flags.With("input", "false"), nil, func(s *session) error {
		err := s.prepareVariables(forSavedPlan)
		if err == nil {
			shown, err = s.showJSON()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the state cannot be read: %w", err)
	}
	return check.ReadState(shown)
}

func (c *Context) takeInventory(ctx context.Context, state []change.Package) (inventory.Inventory, error) {
	client, err := c.openCluster()
	if err != nil {
		return inventory.Inventory{}, err
	}
	view := client.Read(ctx)
	if view.Listed {
		var secrets []string
		for _, m := range state {
			secrets = append(secrets, m.ID().Secret())
		}
		client.Fetch(ctx, &view, secrets, nil)
	}
	if !view.Listed {
		return inventory.Inventory{}, errors.New(view.Problem)
	}
	return inventory.Take(report.Cluster{Context: client.Context, Server: client.Server, UID: view.UID}, view.Records, state), nil
}
