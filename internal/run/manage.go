package run

import (
	"fmt"
	"os"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/engine"
)

// manage is the start of every command that plans or writes state. It calls steps
// in a session, or becomes the engine if there is nothing to patch or to guard.
func manage(call Call, steps func(*session) error) error {
	sweep(call)
	command := call.Invocation.Command
	flags, operands, usageErr := engine.ParseFlags(call.Invocation.Args)
	c, err := load(call, flags.Value("config"))
	if err != nil {
		return err
	}

	// A plan that tf made holds its patched configuration. The rules need not
	// apply again, and the job that applies it may lack their environment.
	stamped := command == "apply" && len(operands) == 1 && isStamped(c.Dir.Abs(operands[0]))
	if !stamped {
		if err := c.requirePatches(); err != nil {
			return err
		}
	}
	if state := c.localState(flags); state != nil {
		if err := c.Dir.CheckTAPState(*state); err != nil {
			return err
		}
	}
	// The stamp says which rules were off, so that an apply at which one is on can name it.
	needsStamp := command == "plan" && flags.Value("out") != "" && c.Config.HasRulesOff() && c.remoteBackend() == nil
	if !stamped && !needsStamp && !c.patched() && !c.guarded() {
		return c.becomeEngine()
	}

	if usageErr == nil {
		usageErr = checkUsage(command, flags, operands)
	}
	if usageErr != nil {
		return fmt.Errorf("%w; see \"tf %s -help\"", usageErr, command)
	}
	if err := c.requireLocalRun(); err != nil {
		return err
	}
	return c.inSession(flags, operands, steps)
}

// isStamped looks into a plan file, but not into a pipe, which can be read only
// once. A plan that cannot be read is reported by the step that takes it.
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
	asks := (command == "apply" || command == "destroy") && len(operands) == 0 && !flags.On("auto-approve")
	switch {
	case command == "import" && len(operands) != most:
		return fmt.Errorf("import takes an address and an ID, not %d arguments", len(operands))
	case len(operands) > most:
		return fmt.Errorf("too many command line arguments for %s", command)
	case asks && flags.On("json"):
		return fmt.Errorf("%s -json cannot ask for approval, so it needs a plan file or -auto-approve", command)
	}
	return flags.Check(command)
}

// remoteBackend returns the block by which this command would run on another
// machine, or nil. Import always runs here.
func (c *Context) remoteBackend() *hcl.Block {
	if c.Invocation.Command == "import" || c.Env.Get("TF_FORCE_LOCAL_BACKEND") != "" {
		return nil
	}
	return c.Config.OriginalIndex.RemoteBackend()
}

// requireLocalRun refuses the backends that plan on another machine, from the
// unpatched files and out of the guards' sight.
func (c *Context) requireLocalRun() error {
	block := c.remoteBackend()
	if block == nil {
		return nil
	}
	what := "cloud block"
	if block.Type == "backend" {
		what = `"remote" backend`
	}
	c.say(severityError, fmt.Sprintf("%s:%d: the %s plans on another machine, where rules and guards cannot apply",
		block.DefRange.Filename, block.DefRange.Start.Line, what))
	c.say(severityHint, "to keep state there and plan here, set TF_FORCE_LOCAL_BACKEND=1")
	return Failed
}
