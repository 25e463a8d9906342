package cli

import (
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/tfconfig"
)

// managed makes a command that plans or writes state. It becomes the engine
// where there is nothing to patch and nothing to guard.
func managed(body func(*session) error) func(*app) error {
	return func(a *app) error {
		a.sweep()
		flags, operands, usageErr := engine.ParseFlags(a.inv.Args)
		p, err := a.load(flags.Value("config"))
		if err != nil {
			return err
		}
		// A plan that tf made holds its patched configuration, whatever the
		// rules say here: the job that applies it may lack their environment.
		stamped := a.inv.Command == "apply" && len(operands) == 1 && isStamped(p.dir.Abs(operands[0]))
		if !stamped {
			if err := a.diagnose(p.cfg, p.ruleDiags); err != nil {
				return err
			}
		}
		if state := p.localState(flags); state != nil {
			if err := p.dir.CheckTAPState(*state); err != nil {
				return err
			}
		}
		if !stamped && !p.patched() && !p.guarded() {
			return p.engine.Exec(a.argv)
		}

		if usageErr == nil {
			usageErr = checkUsage(a.inv.Command, flags, operands)
		}
		if usageErr != nil {
			return fmt.Errorf("%w; see \"tf %s -help\"", usageErr, a.inv.Command)
		}
		if err := p.checkRunsLocally(); err != nil {
			return err
		}
		return p.inSession(flags, operands, body)
	}
}

// isStamped looks into a plan file, but not into a pipe, which can be read only
// once. A bad plan is reported when it is read for good.
func isStamped(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	stamp, _ := engine.ReadStamp(path)
	return stamp != nil
}

// checkUsage refuses what the engine would, before any step is taken.
func checkUsage(command string, flags engine.Flags, operands []string) error {
	most := map[string]int{"apply": 1, "import": 2}[command]
	switch {
	case command == "import" && len(operands) != most:
		return fmt.Errorf("import takes an address and an ID, not %d arguments", len(operands))
	case len(operands) > most:
		return fmt.Errorf("too many command line arguments for %s", command)
	case (command == "apply" || command == "destroy") && len(operands) == 0 && flags.On("json") && !flags.On("auto-approve"):
		return fmt.Errorf("%s -json cannot ask for approval, so it needs a plan file or -auto-approve", command)
	}
	return flags.Check(command)
}

// localState returns the local backend's files, or nil for another backend.
func (p *project) localState(flags engine.Flags) *tfconfig.State {
	state, local := p.dir.State(flags.Value("state"), flags.Value("state-out"), flags.Value("backup"))
	if !local {
		return nil
	}
	return &state
}

// checkRunsLocally refuses the backends that plan on another machine, from the
// unpatched files and out of the guards' sight. Import always runs here.
func (p *project) checkRunsLocally() error {
	if p.inv.Command == "import" || os.Getenv("TF_FORCE_LOCAL_BACKEND") != "" || len(p.cfg.Original) == 0 {
		return nil
	}
	block := tfconfig.RemoteBackend(p.cfg.Original[0])
	if block == nil {
		return nil
	}
	what := "cloud block"
	if block.Type == "backend" {
		what = `"remote" backend`
	}
	p.say(severityError, fmt.Sprintf("%s:%d: the %s plans on another machine, where rules and guards cannot apply",
		block.DefRange.Filename, block.DefRange.Start.Line, what))
	p.say(severityHint, "to keep state there and plan here, set TF_FORCE_LOCAL_BACKEND=1")
	return exitFailed
}
