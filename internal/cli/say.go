package cli

import (
	"fmt"
	"os"

	"github.com/hashicorp/hcl/v2"
	"golang.org/x/term"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

type severity struct{ label, colour string }

var (
	severityError   = severity{"error: ", "\x1b[1;31m"}
	severityWarning = severity{"warning: ", "\x1b[1;33m"}
	severityHint    = severity{"hint: ", "\x1b[1;36m"}
	severityNone    = severity{}
)

// say prints one of tf's own messages.
func (a *app) say(s severity, message string) {
	label := s.label
	if label != "" && a.colours(os.Stderr) {
		label = s.colour + label + "\x1b[0m"
	}
	fmt.Fprintf(os.Stderr, "tf: %s%s\n", label, message)
}

// colours reports whether tf's own output on f should be coloured.
func (a *app) colours(f *os.File) bool {
	return !a.noColour && os.Getenv("NO_COLOR") == "" && isTerminal(f)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// More diagnostics than this are counted, not shown: one rule can fail on
// every block of a large configuration.
const maxDiagnostics = 20

// diagnose prints diagnostics, errors first, and fails if there are errors.
func (a *app) diagnose(cfg *tfconfig.Config, diags hcl.Diagnostics) error {
	if len(diags) == 0 {
		return nil
	}
	sources, shown := cfg.Sources(), 0
	for _, kind := range []hcl.DiagnosticSeverity{hcl.DiagError, hcl.DiagWarning} {
		for _, diag := range diags {
			if diag.Severity != kind || shown == maxDiagnostics {
				continue
			}
			shown++
			s := severityError
			if kind == hcl.DiagWarning {
				s = severityWarning
			}
			a.say(s, describe(diag, sources))
		}
	}
	if shown < len(diags) {
		a.say(severityNone, fmt.Sprintf("and %d more", len(diags)-shown))
	}
	if diags.HasErrors() {
		return exitFailed
	}
	return nil
}
