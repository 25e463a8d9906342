package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/engine"
)

// An ownCommand is one of the commands under "tf tap" and "tf guard".
type ownCommand struct {
	group, name string
	operands    string // as the usage line shows them
	synopsis    string
	// define declares the command's flags, and returns the function that runs
	// it once they are parsed.
	define func(a *app, flags *flag.FlagSet) func(operands []string) error
}

var ownCommands = []ownCommand{
	{"tap", "diff", "", "Show what the rules change, as a unified diff", tapDiff},
	{"tap", "render", "", "Write the configuration with the rules applied into a directory", tapRender},
	{"tap", "version", "", "Print the version of tapguard and of the engine that it finds", tapVersion},
	{"guard", "check", "[PLANFILE | PLAN.json]", "Run the guards on a plan, or on a new one, and apply nothing", guardCheck},
	{"guard", "inventory", "", "List the cluster's packages beside those in state", guardInventory},
	{"guard", "pin", "", "Print the block that pins the current cluster", guardPin},
}

func isOwnGroup(word string) bool { return word == "tap" || word == "guard" }

func (a *app) runOwn() error {
	// Options may precede the name: Terragrunt puts its own after the first word.
	group, words := a.inv.Command, a.inv.Args
	at := slices.IndexFunc(words, func(word string) bool { return !strings.HasPrefix(word, "-") })
	if at < 0 && slices.ContainsFunc(words, engine.IsHelp) {
		fmt.Print(groupHelp(group))
		return nil
	}
	if at < 0 {
		return fmt.Errorf("%s needs a command\n\n%s", group, strings.TrimSpace(groupHelp(group)))
	}
	i := slices.IndexFunc(ownCommands, func(c ownCommand) bool { return c.group == group && c.name == words[at] })
	if i < 0 {
		return fmt.Errorf("%s has no command %q\n\n%s", group, words[at], strings.TrimSpace(groupHelp(group)))
	}

	command := ownCommands[i]
	flags := flag.NewFlagSet(group+" "+command.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&a.noColour, "no-color", false, "print without colour")
	run := command.define(a, flags)
	operands, err := parseInterspersed(flags, slices.Concat(words[:at], words[at+1:]))
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(command.help(flags))
		return nil
	case err != nil:
		return fmt.Errorf("%w; see \"tf %s -help\"", err, flags.Name())
	case len(operands) > 1 || len(operands) == 1 && command.operands == "":
		return fmt.Errorf("unexpected argument %q; see \"tf %s -help\"", operands[len(operands)-1], flags.Name())
	}
	return run(operands)
}

// parseInterspersed lets flags follow operands too.
func parseInterspersed(flags *flag.FlagSet, words []string) ([]string, error) {
	var operands []string
	for {
		if err := flags.Parse(words); err != nil || flags.NArg() == 0 {
			return operands, err
		}
		operands, words = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

func groupHelp(group string) string {
	var help strings.Builder
	fmt.Fprintf(&help, "Usage: tf [-chdir=DIR] %s COMMAND [options]\n\nCommands:\n", group)
	for _, c := range ownCommands {
		if c.group == group {
			fmt.Fprintf(&help, "  %-10s %s\n", c.name, c.synopsis)
		}
	}
	return help.String()
}

func (c ownCommand) help(flags *flag.FlagSet) string {
	usage := strings.TrimSpace(fmt.Sprintf("Usage: tf [-chdir=DIR] %s [options] %s", flags.Name(), c.operands))
	help := fmt.Sprintf("%s\n\n  %s.\n\nOptions:\n", usage, c.synopsis)
	flags.VisitAll(func(f *flag.Flag) {
		value, text := flag.UnquoteUsage(f)
		help += fmt.Sprintf("  %-20s %s\n", strings.TrimSuffix("-"+f.Name+"="+value, "="), text)
	})
	return help
}
