package run

import (
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/policy"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A Context is what a run has settled at its start, and hands to every step.
type Context struct {
	Call
	Dir tfconfig.Dir // with its workspace and its backend

	// Some of tf's own commands work without an engine, and asking one for its
	// release can start a process. So each of these is found on first use, once.
	findEngine  func() (engine.Engine, error)
	findRelease func() (engine.Release, error)

	// The rest is set by load.
	Config *tfconfig.Config
	Policy policy.Policy
	// guarded reports whether there is anything to guard.
	guarded func() bool
	// patchDiags are what came of applying the rules. They are left for the command
	// to report, since a saved plan holds its patched configuration already.
	patchDiags hcl.Diagnostics
}

// locate settles the directory and the engine, and reads no configuration.
func locate(call Call) (*Context, error) {
	dir, err := tfconfig.OpenDir(call.Invocation.Chdir, call.Env)
	if err != nil {
		return nil, err
	}
	c := &Context{Call: call, Dir: dir}
	c.findEngine = sync.OnceValues(func() (engine.Engine, error) { return engine.Find(call.Env) })
	c.findRelease = sync.OnceValues(func() (engine.Release, error) {
		e, err := c.findEngine()
		if err != nil {
			return engine.Release{}, err
		}
		return e.Release(call.Env, call.Invocation.Chdir)
	})
	return c, nil
}

// openCluster finds the cluster as a provider in the working directory would.
func (c *Context) openCluster() (*zarf.Client, error) {
	return zarf.Env{Dir: c.Dir.Path, Getenv: c.Env.Get}.OpenCluster("")
}

// load settles a run's whole context, and fails if its policy cannot be known.
// configDir is relative to the working directory, and usually empty.
func load(call Call, configDir string) (*Context, error) {
	c, err := locate(call)
	if err != nil {
		return nil, err
	}
	c.readConfig(configDir)
	// A rule file that cannot be understood may hold a pin or a constraint.
	if c.Config.RuleFaults.HasErrors() {
		return nil, c.diagnose(c.patchDiags)
	}
	var diags hcl.Diagnostics
	c.Policy, diags = policy.Parse(c.Config.RuleFiles)
	c.guarded = sync.OnceValue(func() bool { return c.Policy.Present() || check.UsesUDS(c.Config) })
	return c, c.diagnose(diags)
}

// loadPatched is load for the "tf tap" commands, which need the rules and no policy.
func loadPatched(call Call) (*Context, error) {
	c, err := locate(call)
	if err != nil {
		return nil, err
	}
	c.readConfig("")
	return c, c.requirePatches()
}

func (c *Context) readConfig(configDir string) {
	dir := c.Dir
	dir.Path = dir.Abs(configDir)
	rules := tfconfig.ReadRules(dir)
	rules.ForTests = c.Invocation.Command == "test"
	rules.Schemas = c.schemasFor
	c.Config, c.patchDiags = tfconfig.Load(rules, c.readsTofuFiles)
}

// readsTofuFiles reports whether the engine reads .tofu files. Where none is installed, they count.
func (c *Context) readsTofuFiles() (bool, error) {
	if !c.hasEngine() {
		return true, nil
	}
	release, err := c.findRelease()
	return release.ReadsTofuFiles(), err
}

func (c *Context) hasEngine() bool {
	_, err := c.findEngine()
	return err == nil
}

// requirePatches reports what came of applying the rules, and fails if they could not be applied.
func (c *Context) requirePatches() error { return c.diagnose(c.patchDiags) }

func (c *Context) patched() bool { return len(c.Config.Patched) > 0 }

// localState returns the local backend's files, or nil for another backend.
func (c *Context) localState(flags engine.Flags) *tfconfig.State {
	state, local := c.Dir.State(flags.Value("state"), flags.Value("state-out"), flags.Value("backup"))
	if !local {
		return nil
	}
	return &state
}
