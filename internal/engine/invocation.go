package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// An Invocation is a command line with TF_CLI_ARGS folded in.
type Invocation struct {
	// Chdir is the value of -chdir, or empty.
	Chdir string
	// Command is the first word of the command, such as "plan" or "providers".
	Command string
	// Args follow Command.
	Args []string
	// Inert is set when the engine would only print help, its version,
	// completions or a usage error, whatever Command is.
	Inert bool
}

// ReadInvocation interprets argv, which excludes the program's name.
func ReadInvocation(argv []string, getenv func(string) string) (Invocation, error) {
	var inv Invocation
	inv.Chdir, argv = cutChdir(argv)

	// The engine picks the command before it folds the variables in and again
	// afterwards, so TF_CLI_ARGS can supply the command itself.
	at, command := commandAt(argv), ""
	if at >= 0 {
		command = argv[at]
	}
	suffix := command
	if at >= 0 && command == "providers" && at+1 < len(argv) && argv[at+1] == "schema" {
		at, suffix = at+1, "providers_schema"
	}
	for _, name := range ArgVariables(suffix) {
		extra, err := shellwords.Parse(getenv(name))
		if err != nil {
			return inv, fmt.Errorf("reading %s: %w", name, err)
		}
		argv = slices.Concat(argv[:at+1], extra, argv[at+1:])
	}

	if at = commandAt(argv); at < 0 {
		inv.Inert = true
		return inv, nil
	}
	inv.Command, inv.Args = argv[at], argv[at+1:]
	inv.Inert = getenv("COMP_LINE") != "" || slices.ContainsFunc(argv[:at], isFlag) || asksAboutEngine(inv.Args)
	return inv, nil
}

// ArgVariables lists the variables from which the engine takes more arguments for
// command. Words of a command are joined by underscores.
func ArgVariables(command string) []string {
	return []string{"TF_CLI_ARGS", "TF_CLI_ARGS_" + strings.ReplaceAll(command, "-", "_")}
}

// cutChdir removes the last -chdir that precedes the command.
func cutChdir(argv []string) (string, []string) {
	dir, at := "", -1
	for i, arg := range argv {
		if !isFlag(arg) {
			break
		}
		if value, ok := strings.CutPrefix(arg, "-chdir="); ok && value != "" {
			dir, at = value, i
		}
	}
	if at < 0 {
		return "", argv
	}
	return dir, slices.Concat(argv[:at], argv[at+1:])
}

func commandAt(argv []string) int {
	return slices.IndexFunc(argv, func(arg string) bool { return arg != "" && !isFlag(arg) })
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }

// IsHelp reports whether arg asks for help.
func IsHelp(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }

// asksAboutEngine looks for help up to any "--", and for the version everywhere.
func asksAboutEngine(args []string) bool {
	literal := false
	for _, arg := range args {
		literal = literal || arg == "--"
		if arg == "-v" || arg == "-version" || arg == "--version" || IsHelp(arg) && !literal {
			return true
		}
	}
	return false
}
