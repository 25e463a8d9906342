package cli

import (
	"errors"
	"flag"
	"strings"

	"github.com/tapguard/tapguard/internal/run"
)

func guardAdopt(flags *flag.FlagSet) action {
	var command run.GuardAdopt
	deployedFlags(flags, &command.Deployed, "the bundle's `FILE` (default: uds-bundle.yaml, or else bundle.uds.hcl)")
	flags.Func("packages", "adopt only these `NAME,...`", func(names string) error {
		command.Packages = append(command.Packages, strings.Fields(strings.ReplaceAll(names, ",", " "))...)
		return nil
	})
	return func(call run.Call, _ []string) error {
		if err := checkSet(command.Set); err != nil {
			return err
		}
		return command.Run(call)
	}
}

func guardHandover(flags *flag.FlagSet) action {
	var command run.GuardHandover
	deployedFlags(flags, &command.Deployed, "take the values from this bundle's `FILE`")
	return func(call run.Call, operands []string) error {
		if len(operands) != 2 {
			return errors.New(`handover needs the alias and the source of its package; see "tf guard handover -help"`)
		}
		if err := checkSet(command.Set); err != nil {
			return err
		}
		command.Alias = operands[0]
		command.Source = operands[1]
		return command.Run(call)
	}
}

func deployedFlags(flags *flag.FlagSet, deployed *run.Deployed, bundleUsage string) {
	flags.StringVar(&deployed.Bundle, "bundle", "", bundleUsage)
	flags.StringVar(&deployed.Config, "config", "", "the `FILE` that it was deployed with (default for a YAML bundle: the uds-config.yaml that UDS CLI would find)")
	flags.Func("set", "a `[PACKAGE.]NAME=VALUE` that it was deployed with; one for each variable", func(setting string) error {
		deployed.Set = append(deployed.Set, setting)
		return nil
	})
	passVariables(flags, &deployed.EngineArgs)
}

// checkSet comes after the parsing, since package flag quotes a value that is refused, and this may be a secret.
func checkSet(settings []string) error {
	for _, setting := range settings {
		if name, _, ok := strings.Cut(setting, "="); !ok || name == "" {
			return errors.New("-set takes NAME=VALUE or PACKAGE.NAME=VALUE")
		}
	}
	return nil
}
