package check

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/compat"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/inflight"
	"github.com/tapguard/tapguard/internal/policy"
	"github.com/tapguard/tapguard/internal/render"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/survey"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/verdict"
	"github.com/tapguard/tapguard/internal/zarf"
)

var lockedProvider = regexp.MustCompile(`(?m)^\s*provider\s+"([^"]+)"`)

// UsesUDS reports whether the configuration or the lock file names the UDS provider, or a fork of it.
// The lock file also covers packages that only the state still has.
func UsesUDS(cfg *tfconfig.Config) bool {
	// Without a lock file that it can read, the engine starts no installed provider, and says so.
	lock, _ := os.ReadFile(filepath.Join(cfg.Dir, ".terraform.lock.hcl"))
	locked := slices.ContainsFunc(lockedProvider.FindAllSubmatch(lock, -1), func(m [][]byte) bool { return change.IsProvider(string(m[1])) })
	return locked || cfg.OriginalIndex.RequiresUDS()
}

// Options is what stays the same throughout a run.
type Options struct {
	Config    *tfconfig.Config
	Policy    policy.Policy
	Workspace string
	Progress  io.Writer // a terminal on which to say what is slow, or nil

	ShowsValues bool // the report will show the values that change

	Dir        string // where the provider runs
	Getenv     func(string) string
	PrivateDir string        // of this run, where an apply's private kubeconfig goes
	Patience   time.Duration // see zarf.Env
}

// A Verifier guards the plans of one run.
type Verifier struct {
	Options
	surveyor *survey.Surveyor
	pinned   *zarf.Client // through which the last check saw the pinned cluster
}

// NewVerifier returns a verifier. It reads nothing yet.
func NewVerifier(options Options) *Verifier {
	env := zarf.Env{Dir: options.Dir, Getenv: options.Getenv, Patience: options.Patience}
	return &Verifier{Options: options, surveyor: &survey.Surveyor{Env: env, Progress: options.Progress}}
}

// A Request is a plan to be judged.
type Request struct {
	Plan      Plan
	Applying  bool               // false for tf plan
	Refreshed bool               // this run refreshed for the plan
	Targeted  bool               // it did so with -target or -exclude
	Saved     bool               // it is a plan file from an earlier run
	Stamp     []byte             // what that file carries, or this run's earlier Result.Stamp; nil if none
	Versions  map[string]*string // exact provider versions by full address; nil is unknown
	Provider  compat.Row         // how the UDS provider behaves

	// ShowState, if set, returns the engine's show -json of the stored state.
	ShowState func() ([]byte, error)
	// Hosted, if set, reports whether the apply will host a provider, and put each of its changes to a [inflight.Judge].
	Hosted func(provider string) bool
}

// A Result is a verdict.
type Result struct {
	Report report.Report
	Stamp  []byte // to be kept with the plan; nil if the report blocks

	// Briefing is for [inflight.NewJudge], and holds the plan's secrets. It is nil unless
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
	graph := change.NewGraph(plan, v.Config.Index.Expression)
	request := forecast.Request{
		Changes:   change.FromPlan(graph),
		Applying:  r.Applying,
		Refreshed: r.Refreshed,
		Unpatched: r.Saved && r.Stamp == nil && len(v.Config.Patched) > 0,
		Policy:    v.Policy.For(v.Workspace),
		Stamp:     stamp,
		Versions:  r.Versions,
		Provider:  r.Provider,
		Rules:     rules,

		ShowsValues: v.ShowsValues,
	}
	if r.Targeted {
		request.Changes = request.Changes.Targeted(plan)
	}
	request.CheckedAgain = r.Hosted != nil && !slices.ContainsFunc(request.Changes.Packages, func(p change.Package) bool {
		return p.CallsProvider() && !r.Hosted(p.Provider)
	})
	if r.ShowState != nil && request.NeedsStored() {
		// The engine cannot show a state that an older provider wrote. Only the warning that
		// every package has vanished rests on it, and a pin is checked without it.
		request.Stored, _ = showState(r.ShowState)
	}

	sources := locator{env: v.surveyor.Env, graph: graph, settings: v.Config.Index.With(plan, v.Workspace), applying: r.Applying}
	request.ForcesConflicts = map[string]bool{}
	for _, p := range request.Changes.Packages {
		if p.Deploys() {
			request.ForcesConflicts[p.Address] = sources.settingsOf(p.Address).ForcesConflicts(v.Getenv)
		}
	}
	if r.Applying && v.surveyor.Renderer.Memory == nil {
		v.surveyor.Renderer.Memory = new(render.Memory) // for the checks after the prompt and in flight
	}
	surveyed, judged, err := v.judge(ctx, survey.Question{Request: request, Locate: sources.locate})
	if err != nil {
		return Result{}, err
	}
	result := Result{Report: v.report(surveyed, judged)}
	if result.Report.Blocked() {
		return result, nil
	}
	result.Stamp, err = v.encodeStamp(judged.Stamp)
	if err == nil && r.Applying {
		result.Briefing, err = v.brief(surveyed, judged, sources)
	}
	return result, err
}

// Import judges tf import ADDRESS ID. What is not a package, or not an ID, is left to the engine.
// show returns the engine's JSON for the stored state.
func (v *Verifier) Import(ctx context.Context, address, id string, show func() ([]byte, error)) (Result, error) {
	to, isAddress := tfconfig.ParseAddress(address)
	pkg, isID := fact.ParseID(id)
	if !isAddress || !isID || to.Type != "uds_package" {
		return Result{}, nil
	}
	stored, err := showState(show)
	if err != nil {
		return Result{}, fmt.Errorf("cannot tell whether another address manages %q; an import block needs no such step: %w", id, err)
	}
	request := forecast.Request{Changes: change.Import(stored, to.String(), pkg), Applying: true, Policy: v.Policy.For(v.Workspace)}
	request.Policy.Providers, request.Policy.Waivers = nil, nil // those are about plans
	surveyed, judged, err := v.judge(ctx, survey.Question{Request: request})
	if err != nil {
		return Result{}, err
	}
	return Result{Report: v.report(surveyed, judged)}, nil
}

func (v *Verifier) judge(ctx context.Context, q survey.Question) (survey.Result, verdict.Verdict, error) {
	surveyed := v.surveyor.Forecast(ctx, q)
	if err := ctx.Err(); err != nil {
		return survey.Result{}, verdict.Verdict{}, err
	}
	v.pinned = nil
	// A pod's own account has no context that could be switched.
	if q.Policy.ClusterUID != "" && !surveyed.NewCluster && surveyed.Client != nil && surveyed.Client.Context != "" {
		v.pinned = surveyed.Client
	}
	return surveyed, guard.Judge(surveyed.Forecast), nil
}

func (v *Verifier) report(surveyed survey.Result, judged verdict.Verdict) report.Report {
	r := report.Report{
		Findings: judged.Findings,
		Previews: judged.Previews,
		Notes:    judged.Notes,
		Verified: judged.Verified,
		Cluster:  surveyed.Asked(),
		Dir:      v.Config.Dir,
		Checkout: v.Getenv("GITHUB_WORKSPACE"),
	}
	for _, source := range surveyed.Sources {
		if source.Deferred {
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

// brief returns the briefing for a plan that has passed, or nil if the plan changes no package.
func (v *Verifier) brief(surveyed survey.Result, judged verdict.Verdict, sources locator) ([]byte, error) {
	if !surveyed.Any((*forecast.Package).CallsProvider) {
		return nil, nil
	}
	b := inflight.Briefing{
		Changes:    surveyed.Changes,
		Provider:   surveyed.Provider,
		Policy:     surveyed.Policy,
		Stamp:      judged.Stamp,
		NewCluster: surveyed.NewCluster,
		Dir:        v.Dir,
		Patience:   v.Patience,
		Forces:     surveyed.ForcesConflicts,
		Renderings: v.surveyor.Renderer.Memory,
		Sources:    map[string]fact.Source{},
		Pulls:      map[string]survey.Pull{},
	}
	for address, source := range surveyed.Sources {
		source.Files = nil // each change reads its own afresh
		b.Sources[address] = source
		b.Pulls[address] = survey.PullOf(sources.settingsOf(address), v.Getenv, "")
	}
	if v.pinned != nil {
		b.HeldContext, b.Kubeconfig = v.pinned.Context, heldKubeconfig(v.PrivateDir)
	}
	for _, f := range judged.Findings {
		b.Said = append(b.Said, f.Summary)
	}
	return json.Marshal(b)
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
