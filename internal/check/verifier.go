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

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/zarf"
)

var lockedProvider = regexp.MustCompile(`(?m)^\s*provider\s+"([^"]+)"`)

// UsesUDS reports whether the configuration or the lock file names the UDS provider.
// The lock file also covers packages that only the state still has.
func UsesUDS(cfg *tfconfig.Config) bool {
	lock, _ := os.ReadFile(filepath.Join(cfg.Dir, ".terraform.lock.hcl")) // the engine reports a bad one
	locked := slices.ContainsFunc(lockedProvider.FindAllSubmatch(lock, -1), func(m [][]byte) bool { return guard.IsProvider(string(m[1])) })
	return locked || tfconfig.NewIndex(cfg.Original).RequiresUDS()
}

// Options is what stays the same throughout a run.
type Options struct {
	Config    *tfconfig.Config
	Policy    Policy
	Workspace string
	Progress  io.Writer // a terminal on which to say what is slow, or nil
}

// A Verifier guards the plans of one run.
type Verifier struct {
	Options
	sources zarf.SourceReader
	pinned  *zarf.Client // through which the last check saw the pinned cluster
}

// NewVerifier returns a verifier. It reads nothing yet.
func NewVerifier(options Options) *Verifier { return &Verifier{Options: options} }

// A Request is a plan to be judged.
type Request struct {
	PlanJSON  []byte             // the engine's show -json
	Applying  bool               // false for tf plan
	Refreshed bool               // this run refreshed for the plan
	Saved     bool               // it is a plan file from an earlier run
	Stamp     []byte             // what that file carries, or this run's earlier Result.Stamp; nil if none
	Versions  map[string]*string // exact provider versions by full address; nil is unknown

	// ShowState, if set, returns the engine's show -json of the stored state.
	ShowState func() ([]byte, error)
}

// A Result is a verdict.
type Result struct {
	Report report.Report
	Stamp  []byte // to be kept with the plan; nil if the report blocks
}

// Plan judges a plan. Each call reads the cluster and the sources afresh, but for archives that have not changed.
func (v *Verifier) Plan(ctx context.Context, r Request) (Result, error) {
	plan, err := parsePlan(r.PlanJSON)
	if err != nil {
		return Result{}, err
	}
	stamp, err := decodeStamp(r.Stamp)
	if err != nil {
		return Result{}, err
	}
	in := guard.Input{
		Plan:      plan,
		Applying:  r.Applying,
		Refreshed: r.Refreshed,
		Unpatched: r.Saved && len(r.Stamp) == 0 && len(v.Config.Patched) > 0,
		Policy:    v.Policy.For(v.Workspace),
		Stamp:     stamp,
		Versions:  r.Versions,
	}
	if r.ShowState != nil && guard.Needs(in).State {
		// The engine cannot show a state that an older provider wrote. That costs a warning, and must not stop the run.
		if text, err := r.ShowState(); err == nil {
			in.State = parseState(text)
		}
	}
	return v.judge(ctx, in)
}

// Import judges tf import ADDRESS ID. What is not a package, or not an ID, is left to the engine.
func (v *Verifier) Import(ctx context.Context, address, id string) (Result, error) {
	to, isAddress := tfconfig.ParseAddress(address)
	pkg, isID := guard.ParseID(id)
	if !isAddress || !isID || !tfconfig.NewIndex(v.Config.Modules).IsPackage(to) {
		return Result{}, nil
	}
	// It is judged as the plan of an import block that changes nothing.
	state := map[string]any{"id": id, "name": pkg.Name, "namespace": pkg.Namespace}
	plan := &tfjson.Plan{ResourceChanges: []*tfjson.ResourceChange{{
		Address: to.String(), Mode: tfjson.ManagedResourceMode, Type: to.Type, ProviderName: "defenseunicorns/uds",
		Change: &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionNoop}, Before: state, After: state, Importing: &tfjson.Importing{ID: id}},
	}}}
	pin := v.Policy.For(v.Workspace)
	pin.Providers, pin.Waivers = nil, nil // those are about plans
	return v.judge(ctx, guard.Input{Plan: plan, Applying: true, Policy: pin})
}

func (v *Verifier) judge(ctx context.Context, in guard.Input) (Result, error) {
	needs := guard.Needs(in)
	var client *zarf.Client
	var view zarf.View
	var wg sync.WaitGroup
	if needs.Cluster {
		wg.Go(func() {
			var err error
			if client, err = zarf.OpenCluster(); err != nil {
				view.Problem = err.Error()
			} else {
				view = client.Read(ctx)
			}
		})
	}
	in.Sources = v.readSources(ctx, in, needs.Deployments)
	wg.Wait()
	if client != nil {
		fetchRecords(ctx, client, &view, needs, in.Sources)
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	in.Cluster = view.Cluster

	v.pinned = nil
	if in.Policy.ClusterUID != "" && !needs.NewCluster {
		v.pinned = client
	}
	verdict := guard.Check(in)
	result := Result{Report: v.report(verdict, in, client)}
	if result.Report.Blocked() {
		return result, nil
	}
	var err error
	result.Stamp, err = encodeStamp(verdict.Stamp)
	return result, err
}

// fetchRecords gets by name what the list did not give. The records of new
// packages are asked for only where there is no list, or each create would cost a request.
func fetchRecords(ctx context.Context, client *zarf.Client, view *zarf.View, needs guard.Reads, sources map[string]guard.Source) {
	var planned []string
	for _, d := range needs.Deployments {
		if pkg := sources[d.Address].Package; pkg != nil && !view.Listed {
			planned = append(planned, guard.ID{Namespace: d.Namespace, Name: pkg.Metadata.Name}.Secret())
		}
	}
	if len(needs.Secrets) == 0 {
		client.Fetch(ctx, view, planned, nil)
	} else {
		// Credentials for the managed packages alone cannot cover one that is being added.
		client.Fetch(ctx, view, needs.Secrets, planned)
	}
}

func (v *Verifier) report(verdict guard.Result, in guard.Input, client *zarf.Client) report.Report {
	r := report.Report{Findings: verdict.Findings, Verified: verdict.Verified, Dir: v.Config.Dir}
	if client != nil {
		r.Cluster = &report.Cluster{Context: client.Context, Server: client.Server, UID: in.Cluster.UID}
	}
	for _, s := range in.Sources {
		if s.Deferred {
			r.Deferred++
		}
	}
	// Rules add and delete no top-level block, so the user's own text has each resource.
	index := tfconfig.NewIndex(v.Config.Original)
	for i, f := range r.Findings {
		if f.Address != "" {
			r.Findings[i].At = index.Position(f.Address)
		}
	}
	return r
}

// ApplyEnv returns the variables that hold a pinned cluster still while the plan
// that was checked last is applied. The provider reads the kubeconfig anew for
// each package, so it is given a copy of the one that was checked, in privateDir.
func (v *Verifier) ApplyEnv(privateDir string) ([]string, error) {
	if v.pinned == nil || v.pinned.Context == "" {
		return nil, nil
	}
	path := filepath.Join(privateDir, "kubeconfig")
	if err := v.pinned.Snapshot(path); err != nil {
		return nil, fmt.Errorf("cannot hold the kube context still: %w", err)
	}
	return []string{"KUBECONFIG=" + path}, nil
}
