package cli

import (
	"flag"
	"runtime/debug"

	"github.com/tapguard/tapguard/internal/run"
)

// An ownCommand is one of the commands under "tf tap" and "tf guard".
type ownCommand struct {
	group, name string
	operands    string // as the usage line shows them
	most        int    // how many operands it takes
	synopsis    string
	// define declares the command's flags, and returns what runs it once they are parsed.
	define func(flags *flag.FlagSet) action
}

type action func(call run.Call, operands []string) error

var ownCommands = []ownCommand{
	{"tap", "diff", "", 0, "Show what the rules change, as a unified diff", tapDiff},
	{"tap", "explain", "", 0, "List the blocks that each rule changes or skips, and why", tapExplain},
	{"tap", "render", "", 0, "Write the configuration with the rules applied into a directory", tapRender},
	{"tap", "version", "", 0, "Print the version of tapguard and of the engine that it finds", tapVersion},
	{"guard", "adopt", "", 0, "Write the configuration that takes over a deployed UDS bundle", guardAdopt},
	{"guard", "check", "[PLANFILE | PLAN.json]", 1, "Run the guards on a plan, or on a new one, and apply nothing", guardCheck},
	{"guard", "handover", "ALIAS SOURCE", 2, "Print a script that frees an alias's workload for its package", guardHandover},
	{"guard", "inventory", "", 0, "List the cluster's packages beside those in state", guardInventory},
	{"guard", "pin", "", 0, "Print the block that pins the current cluster", guardPin},
}

func tapDiff(flags *flag.FlagSet) action {
	exitCode := flags.Bool("exit-code", false, "exit with 2 if the rules change anything")
	return func(call run.Call, _ []string) error { return run.TapDiff(call, *exitCode) }
}

func tapExplain(*flag.FlagSet) action {
	return func(call run.Call, _ []string) error { return run.TapExplain(call) }
}

func tapRender(flags *flag.FlagSet) action {
	out := flags.String("out", "", "write the files below `DIR` (required)")
	return func(call run.Call, _ []string) error { return run.TapRender(call, *out) }
}

// version is set by the linker in a release.
var version string

func tapVersion(*flag.FlagSet) action {
	own := version
	if info, ok := debug.ReadBuildInfo(); ok && own == "" {
		own = info.Main.Version // what "go install" records
	}
	return func(call run.Call, _ []string) error { return run.TapVersion(call, own) }
}

func guardCheck(flags *flag.FlagSet) action {
	var command run.GuardCheck
	flags.StringVar(&command.Format, "format", "text", "`FORMAT` of the report: text, json, sarif, markdown or github")
	flags.BoolVar(&command.ShowValues, "show-values", false, "show the old and new value of each field and Helm value that changes, but for sensitive ones")
	flags.StringVar(&command.Schema, "schema", "", "only say whether this `SCHEMA.json` belongs to PLAN.json")
	passed := passVariables(flags, &command.EngineArgs)
	passed.value("target", "with no plan given, plan only this `ADDRESS`")
	passed.value("replace", "with no plan given, plan to replace this `ADDRESS`")
	passed.boolean("destroy", "with no plan given, plan to destroy everything")
	passed.boolean("refresh", "with no plan given, -refresh=false skips the refresh")
	passed.boolean("refresh-only", "with no plan given, plan a refresh alone")
	return func(call run.Call, operands []string) error {
		if len(operands) > 0 {
			command.Plan = operands[0]
		}
		return command.Run(call)
	}
}

func guardInventory(flags *flag.FlagSet) action {
	var command run.GuardInventory
	flags.StringVar(&command.Format, "format", "text", "`FORMAT` of the list: text or json")
	flags.BoolVar(&command.Import, "import", false, "print import and resource blocks for the unmanaged packages")
	passVariables(flags, &command.EngineArgs)
	return func(call run.Call, _ []string) error { return command.Run(call) }
}

func guardPin(*flag.FlagSet) action {
	return func(call run.Call, _ []string) error { return run.GuardPin(call) }
}
