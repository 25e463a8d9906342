package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/zarf"
)

func guardInventory(a *app, flags *flag.FlagSet) func([]string) error {
	format := flags.String("format", "text", "`FORMAT` of the list: text or json")
	imports := flags.Bool("import", false, "print import and resource blocks for the unmanaged packages")
	engineFlags := variableFlags(flags)

	return func([]string) error {
		switch {
		case *format != "text" && *format != "json":
			return fmt.Errorf("there is no format %q; use text or json", *format)
		case *imports && *format != "text":
			return errors.New("-import prints HCL, and takes no -format")
		}
		dir, err := a.workdir()
		if err != nil {
			return err
		}
		modules, _ := tfconfig.Modules(dir.Path, true)
		var state []check.Managed
		// An empty directory has no state, and then needs no engine either.
		if files, _ := dir.State("", "", ""); len(modules[0].Files) > 0 || dir.Backend().Type != "local" || exists(dir.Abs(files.Read)) {
			if state, err = a.managedPackages(engineFlags.words); err != nil {
				return err
			}
		}
		inv, err := takeInventory(context.Background(), state)
		switch {
		case err != nil:
			return fmt.Errorf("the cluster cannot be read: %w", err)
		case *imports:
			index := tfconfig.NewIndex(modules)
			return inv.WriteImports(os.Stdout, func(address string) bool { return index.Position(address).File != "" })
		case *format == "json":
			return report.WriteDocument(os.Stdout, inv)
		}
		return inv.WriteText(os.Stdout)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// managedPackages asks the engine for the state.
func (a *app) managedPackages(words []string) ([]check.Managed, error) {
	flags, _, err := engine.ParseFlags(words)
	if err != nil {
		return nil, err
	}
	p, err := a.load("")
	if err != nil {
		return nil, err
	}
	var shown []byte
	err = p.inSession(flags.With("input", "false"), nil, func(s *session) (err error) {
		if err = s.prepareVariables(forSavedPlan); err == nil {
			shown, err = s.showJSON()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the state cannot be read: %w", err)
	}
	return check.ReadState(shown)
}

func takeInventory(ctx context.Context, state []check.Managed) (check.Inventory, error) {
	client, err := zarf.OpenCluster()
	if err != nil {
		return check.Inventory{}, err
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
		return check.Inventory{}, errors.New(view.Problem)
	}
	return check.TakeInventory(report.Cluster{Context: client.Context, Server: client.Server, UID: view.UID}, view.Records, state), nil
}
