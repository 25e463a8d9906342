package run

import (
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/tapguard/tapguard/internal/engine"
)

// A Call is all that tf was started with.
type Call struct {
	Argv       []string // as typed, with the program's name
	Invocation engine.Invocation
	Env        engine.Env

	Stdin, Stdout, Stderr *os.File
	NoColour              bool // -no-color was given

	showsValues bool // the guards' report will show values
}

type severity struct{ label, colour string }

var (
	severityError   = severity{"error: ", "\x1b[1;31m"}
	severityWarning = severity{"warning: ", "\x1b[1;33m"}
	severityHint    = severity{"hint: ", "\x1b[1;36m"}
	severityNone    = severity{}
)

// SayError prints an error that has not been reported yet.
func (c Call) SayError(err error) { c.say(severityError, err.Error()) }

// say prints one of tf's own messages.
func (c Call) say(s severity, message string) {
	label := s.label
	if label != "" && c.colours(c.Stderr) {
		label = s.colour + label + "\x1b[0m"
	}
	fmt.Fprintf(c.Stderr, "tf: %s%s\n", label, message)
}

// colours reports whether tf's own output on f should be coloured.
func (c Call) colours(f *os.File) bool {
	return !c.NoColour && c.Env.Get("NO_COLOR") == "" && isTerminal(f)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
