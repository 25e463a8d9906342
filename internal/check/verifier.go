package check

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/zarf"
)

var lockedProvider = regexp.MustCompile(`(?m)^\s*provider\s+"([^"]+)"`)

// UsesUDS reports whether the configuration or the lock file names the UDS provider, or a fork of it.
// The lock file also covers packages that only the state still has.
func UsesUDS(cfg *tfconfig.Config) bool {
	// Without a lock file that it can read, the engine starts no installed provider, and says so.
	lock, _ := os.ReadFile(filepath.Join(cfg.Dir, ".terraform.lock.hcl"))
	locked := slices.ContainsFunc(lockedProvider.FindAllSubmatch(lock, -1), func(m [][]byte) bool { return guard.IsProvider(string(m[1])) })
	return locked || cfg.OriginalIndex.RequiresUDS()
}

// Options is what stays the same throughout a run.
type Options struct {
	Config    *tfconfig.Config
	Policy    Policy
	Workspace string
	Progress  io.Writer // a terminal on which to say what is slow, or nil

	Dir        string // where the provider runs
	Getenv     func(string) string
	PrivateDir string        // of this run, where an apply's private kubeconfig goes
	Patience   time.Duration // see zarf.Env
}

// A Verifier guards the plans of one run.
type Verifier struct {
	Options
	reader reader
	pinned *zarf.Client // through which the last check saw the pinned cluster
}

// NewVerifier returns a verifier. It reads nothing yet.
func NewVerifier(options Options) *Verifier {
	env := zarf.Env{Dir: options.Dir, Getenv: options.Getenv, Patience: options.Patience}
	return &Verifier{Options: options, reader: reader{env: env}}
}

// A Request is a plan to be judged.
type Request struct {
	Plan      Plan
	Applying  bool               // false for tf plan
	Refreshed bool               // this run refreshed for the plan
	Saved     bool               // it is a plan file from an earlier run
	Stamp     []byte             // what that file carries, or this run's earlier Result.Stamp; nil if none
	Versions  map[string]*string // exact provider versions by full address; nil is unknown

	// ShowState, if set, returns the engine's show -json of the stored state.
	ShowState func() ([]byte, error)
	// Hosted, if set, reports whether the apply will host a provider, and put each of its changes to a [Judge].
	Hosted func(provider string) bool
}

// A Result is a verdict.
type Result struct {
	Report report.Report
	Stamp  []byte // to be kept with the plan; nil if the report blocks

	// Briefing is for [NewJudge], and holds the plan's secrets. It is nil unless
	// the plan is about to be applied, has passed, and changes a package.
	Briefing []byte
}

// Plan judges a plan. Each call reads the cluster and the sources afresh, but for archives that have not changed.
func (v *Verifier) Plan(ctx context.Context, r Request) (Result, error) {
	plan := r.Plan.Decoded
	stamp, err := v.decodeStamp(r.Stamp)
	if err != nil {
		return Result{}, err
	}
	rules, err := v.rulesInForce()
	if err != nil {
		return Result{}, err
	}
	in := guard.Input{
		Plan:      plan,
		Applying:  r.Applying,
		Refreshed: r.Refreshed,
		Unpatched: r.Saved && r.Stamp == nil && len(v.Config.Patched) > 0,
		Policy:    v.Policy.For(v.Workspace),
		Stamp:     stamp,
		Versions:  r.Versions,
		Rules:     rules,

		CheckedAgain: allHosted(plan, r.Hosted),
	}
	if r.ShowState != nil && guard.Needs(in).State {
		// The engine cannot show a state that an older provider wrote. Only the warning that
		// every package has vanished rests on it, and a pin is checked without it.
		in.State, _ = showState(r.ShowState)
	}
	c, err := v.check(ctx, in)
	if err != nil {
		return Result{}, err
	}
	result := Result{Report: v.report(c)}
	if result.Report.Blocked() {
		return result, nil
	}
	result.Stamp, err = v.encodeStamp(c.verdict.Stamp)
	if err == nil && r.Applying {
		result.Briefing, err = v.brief(r.Plan.text, c)
	}
	return result, err
}

// Import judges tf import ADDRESS ID. What is not a package, or not an ID, is left to the engine.
// show returns the engine's JSON for the stored state.
func (v *Verifier) Import(ctx context.Context, address, id string, show func() ([]byte, error)) (Result, error) {
	to, isAddress := tfconfig.ParseAddress(address)
	pkg, isID := guard.ParseID(id)
	if !isAddress || !isID || to.Type != "uds_package" {
		return Result{}, nil
	}
	stored, err := showState(show)
	if err != nil {
		return Result{}, fmt.Errorf("cannot tell whether another address manages %q; an import block needs no such step: %w", id, err)
	}
	// It is judged as the plan of an import block that changes nothing.
	state := map[string]any{"id": id, "name": pkg.Name, "namespace": pkg.Namespace}
	plan := &tfjson.Plan{PriorState: stored, ResourceChanges: []*tfjson.ResourceChange{{
		Address: to.String(), Mode: tfjson.ManagedResourceMode, Type: to.Type, ProviderName: "defenseunicorns/uds",
		Change: &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionNoop}, Before: state, After: state, Importing: &tfjson.Importing{ID: id}},
	}}}
	pin := v.Policy.For(v.Workspace)
	pin.Providers, pin.Waivers = nil, nil // those are about plans
	c, err := v.check(ctx, guard.Input{Plan: plan, Applying: true, Policy: pin})
	if err != nil {
		return Result{}, err
	}
	return Result{Report: v.report(c)}, nil
}

// checked is one check: what it read, and its verdict.
type checked struct {
	in      guard.Input
	needs   guard.Reads
	pulls   map[string]zarf.Pull
	client  *zarf.Client // nil if no cluster was asked
	verdict guard.Result
}

// check reads the cluster and the sources side by side, and has guard judge.
func (v *Verifier) check(ctx context.Context, in guard.Input) (checked, error) {
	in.Releases = map[guard.Release]guard.LiveRelease{}
	c := checked{in: in, needs: guard.Needs(in)}
	var wg sync.WaitGroup
	if c.needs.Cluster {
		wg.Go(func() { c.client, c.in.Cluster = v.reader.survey(ctx, "") })
	}
	c.in.Sources, c.pulls = v.readSources(ctx, in, c.needs.Deployments)
	wg.Wait()
	if c.client != nil {
		v.reader.complete(ctx, c.client, &c.in, c.needs)
	}
	c.in.Deployed = v.readDeployed(ctx, c.in, c.needs)
	v.reader.workload(ctx, c.client, &c.in)
	if err := ctx.Err(); err != nil {
		return checked{}, err
	}

	v.pinned = nil
	// A pod's own account has no context that could be switched.
	if in.Policy.ClusterUID != "" && !c.needs.NewCluster && c.client != nil && c.client.Context != "" {
		v.pinned = c.client
	}
	c.verdict = guard.Check(c.in)
	return c, nil
}

func clusterOf(client *zarf.Client, cluster guard.Cluster) *report.Cluster {
	if client == nil {
		return nil
	}
	return &report.Cluster{Context: client.Context, Server: client.Server, UID: cluster.UID}
}

func (v *Verifier) report(c checked) report.Report {
	r := report.Report{Findings: c.verdict.Findings, Verified: c.verdict.Verified, Cluster: clusterOf(c.client, c.in.Cluster), Dir: v.Config.Dir}
	r.Previews, r.Notes = c.verdict.Previews, c.verdict.Notes
	r.Checkout = v.Getenv("GITHUB_WORKSPACE")
	for _, s := range c.in.Sources {
		if s.Deferred {
			r.Deferred++
		}
	}
	// A finding points at the user's own text. A resource that a rule created has no place there.
	for i, f := range r.Findings {
		if f.Address != "" {
			r.Findings[i].At = v.Config.OriginalIndex.Position(f.Address)
		}
	}
	return r
}

// ApplyEnv returns the variables that hold a pinned cluster still while the plan
// that was checked last is applied. The provider reads the kubeconfig anew for
// each chart, so it is given a private copy of the one that was checked.
func (v *Verifier) ApplyEnv() ([]string, error) {
	if v.pinned == nil {
		return nil, nil
	}
	if err := v.pinned.Snapshot(heldKubeconfig(v.PrivateDir)); err != nil {
		return nil, fmt.Errorf("cannot hold the kube context still: %w", err)
	}
	return []string{"KUBECONFIG=" + heldKubeconfig(v.PrivateDir)}, nil
}

func heldKubeconfig(privateDir string) string { return filepath.Join(privateDir, "kubeconfig") }
