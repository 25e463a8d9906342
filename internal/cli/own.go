package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/run"
)

func isOwnGroup(word string) bool { return word == "tap" || word == "guard" }

func runOwn(call *run.Call) error {
	// Options may precede the name: Terragrunt puts its own after the first word.
	group, words := call.Invocation.Command, call.Invocation.Args
	at := slices.IndexFunc(words, func(word string) bool { return !strings.HasPrefix(word, "-") })
	if at < 0 && slices.ContainsFunc(words, engine.IsHelp) {
		fmt.Fprint(call.Stdout, groupHelp(group))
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
	flags.BoolVar(&call.NoColour, "no-color", false, "print without colour")
	act := command.define(flags)
	operands, err := parseInterspersed(flags, slices.Concat(words[:at], words[at+1:]))
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(call.Stdout, command.help(flags))
		return nil
	case err != nil:
		return fmt.Errorf("%w; see \"tf %s -help\"", err, flags.Name())
	case len(operands) > command.most:
		return fmt.Errorf("unexpected argument %q; see \"tf %s -help\"", operands[len(operands)-1], flags.Name())
	}
	return act(*call, operands)
}

// parseInterspersed lets flags follow operands too.
func parseInterspersed(flags *flag.FlagSet, words []string) ([]string, error) {
	var operands []string
	for {
		if err := flags.Parse(words); err != nil || flags.NArg() == 0 {
			return operands, err
		}
		operands = append(operands, flags.Arg(0))
		words = flags.Args()[1:]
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
