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
	// Unread is the first flag before the command that tf does not know, if any.
	// Such a flag may take a value, so Command may not be the command at all.
	Unread string
}

// ReadInvocation interprets argv, which excludes the program's name.
func ReadInvocation(argv []string, getenv func(string) string) (Invocation, error) {
	var inv Invocation
	inv.Chdir, argv = cutChdir(argv)

	// The engine picks the command before it folds the variables in and again
	// afterwards, so TF_CLI_ARGS can supply the command itself.
	at := commandAt(argv)
	suffix := ""
	if at >= 0 {
		suffix = argv[at]
	}
	if suffix == "providers" && at+1 < len(argv) && argv[at+1] == "schema" {
		at++
		suffix = "providers_schema"
	}
	for _, name := range ArgVariables(suffix) {
		extra, err := shellwords.Parse(getenv(name))
		if err != nil {
			return inv, fmt.Errorf("reading %s: %w", name, err)
		}
		argv = slices.Concat(argv[:at+1], extra, argv[at+1:])
	}

	at = commandAt(argv)
	if at < 0 {
		inv.Inert = true
		return inv, nil
	}
	inv.Command, inv.Args = argv[at], argv[at+1:]
	inv.Inert = getenv("COMP_LINE") != "" || asksAboutEngine(argv)
	if i := slices.IndexFunc(argv[:at], isUnknownFlag); i >= 0 && !inv.Inert {
		inv.Unread = argv[i]
	}
	// The engines refuse a command's own flag before the command.
	inv.Inert = inv.Inert || slices.ContainsFunc(argv[:at], isFlag)
	return inv, nil
}

func isUnknownFlag(arg string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return isFlag(arg) && !RoutesFlag(name)
}

// ArgVariables lists the variables from which the engine takes more arguments for
// command. Words of a command are joined by underscores.
func ArgVariables(command string) []string {
	return []string{"TF_CLI_ARGS", "TF_CLI_ARGS_" + strings.ReplaceAll(command, "-", "_")}
}

// cutChdir removes -chdir from the flags that precede the command. The spellings
// "--chdir" and "-chdir DIR" are those of the command line that OpenTofu 1.13 adds.
func cutChdir(argv []string) (dir string, rest []string) {
	for len(argv) > 0 && isFlag(argv[0]) {
		name, value, joined := strings.Cut(argv[0], "=")
		isChdir := name == "-chdir" || name == "--chdir"
		switch {
		case isChdir && value != "":
			dir = value
		case isChdir && !joined && len(argv) > 1:
			dir = argv[1]
			argv = argv[1:]
		default:
			rest = append(rest, argv[0])
		}
		argv = argv[1:]
	}
	return dir, append(rest, argv...)
}

// WithChdir puts -chdir before a command's arguments, unless dir is empty.
func WithChdir(dir string, line []string) []string {
	if dir == "" {
		return line
	}
	return slices.Concat([]string{"-chdir=" + dir}, line)
}

func commandAt(argv []string) int {
	return slices.IndexFunc(argv, func(arg string) bool { return arg != "" && !isFlag(arg) })
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }

// IsHelp reports whether arg asks for help.
func IsHelp(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }

// asksAboutEngine reports whether a flag asks for help or for the version.
// An operand or a flag's value that is spelt like one does not count.
func asksAboutEngine(args []string) bool {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case arg == "-v" || arg == "-version" || arg == "--version" || IsHelp(arg):
			return true
		case isFlag(arg) && routes[strings.TrimLeft(arg, "-")].valued:
			i++
		}
	}
	return false
}
