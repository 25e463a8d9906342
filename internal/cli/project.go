package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/tfconfig"
)

// A project is the working directory as tf and the engine in use see it.
type project struct {
	*app
	engine engine.Engine
	// identify asks the engine for its release, once.
	identify func() (engine.Release, error)
	dir      tfconfig.Dir
	cfg      *tfconfig.Config
	policy   check.Policy
	// guarded reports whether there is anything to guard.
	guarded func() bool
	// ruleDiags are left for the command to report, as a saved plan does not
	// depend on today's rules.
	ruleDiags hcl.Diagnostics
}

// workdir returns the engine's working directory. Under -chdir that is where a
// provider looks for a relative kubeconfig, so the guards are made to look there too.
func (a *app) workdir() (tfconfig.Dir, error) {
	dir, err := tfconfig.OpenDir(a.inv.Chdir)
	if err != nil || a.inv.Chdir == "" {
		return dir, err
	}
	for _, name := range []string{"KUBECONFIG", "DOCKER_CONFIG"} {
		paths := filepath.SplitList(os.Getenv(name))
		for i, path := range paths {
			if path != "" && !filepath.IsAbs(path) {
				paths[i] = dir.Abs(path)
				err = errors.Join(err, os.Setenv(name, strings.Join(paths, string(filepath.ListSeparator))))
			}
		}
	}
	return dir, err
}

// locate finds the engine and the working directory, and reads nothing yet.
func (a *app) locate() (*project, error) {
	e, err := engine.Find()
	if err != nil {
		return nil, err
	}
	dir, err := a.workdir()
	if err != nil {
		return nil, err
	}
	identify := sync.OnceValues(func() (engine.Release, error) { return e.Release(context.Background()) })
	return &project{app: a, engine: e, identify: identify, dir: dir}, nil
}

// load reads the configuration in configDir, which is relative to the working
// directory and usually empty, and applies the rules.
func (a *app) load(configDir string) (*project, error) {
	p, err := a.locate()
	if err != nil {
		return nil, err
	}
	// Which files the rules apply to depends on the engine. Without rules a
	// guess will do, and the engine need not be started to find out.
	rules, tofuFiles := tfconfig.ReadRules(p.dir.Abs(configDir)), p.engine.LikelyTofu()
	if len(rules.Files) > 0 {
		release, err := p.identify()
		if err != nil {
			return nil, err
		}
		tofuFiles = release.ReadsTofuFiles()
	}
	p.cfg, p.ruleDiags = tfconfig.Load(rules, tofuFiles)

	var diags hcl.Diagnostics
	if p.policy, diags = check.ParsePolicy(p.cfg.RuleFiles); diags.HasErrors() && p.ruleDiags.HasErrors() {
		diags = p.ruleDiags // a syntax error is in both
	}
	p.guarded = sync.OnceValue(func() bool { return p.policy.Present() || check.UsesUDS(p.cfg) })
	return p, a.diagnose(p.cfg, diags)
}

func (p *project) patched() bool { return len(p.cfg.Patched) > 0 }
