package cli

import (
	"flag"
	"os"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/tfconfig"
)

func tapDiff(a *app, _ *flag.FlagSet) func([]string) error {
	return func([]string) error {
		cfg, err := a.loadWithoutEngine()
		if err != nil {
			return err
		}
		if len(cfg.Patched) == 0 {
			a.say(severityNone, "no rule changes anything")
		}
		return report.WriteDiff(os.Stdout, cfg.Original, cfg.Patched, a.colours(os.Stdout))
	}
}

// loadWithoutEngine applies the rules and starts no process. The engine's name
// decides whether .tofu files count, and with no engine installed they do.
func (a *app) loadWithoutEngine() (*tfconfig.Config, error) {
	dir, err := a.workdir()
	if err != nil {
		return nil, err
	}
	e, missing := engine.Find()
	cfg, diags := tfconfig.Load(tfconfig.ReadRules(dir.Path), missing != nil || e.LikelyTofu())
	return cfg, a.diagnose(cfg, diags)
}
