package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A Judge checks each change of one apply again, at the moment that it is made:
// with the values that are known by then, a fresh read of its source and of the
// cluster, and what the other changes have claimed. It is safe for concurrent use.
type Judge struct {
	briefing briefing
	reader   reader

	mu     sync.Mutex // held for a verdict, and never for a read
	ledger *ledger
	said   map[string]bool // the summaries of the warnings that the user has seen
}

// NewJudge takes the Briefing of a [Result], and the user's environment.
func NewJudge(encoded []byte, getenv func(string) string) (*Judge, error) {
	j := &Judge{said: map[string]bool{}}
	if err := json.Unmarshal(encoded, &j.briefing); err != nil {
		return nil, errors.New("the guards' briefing is damaged") // the decoder's words could quote the plan
	}
	plan, err := DecodePlan(j.briefing.Plan)
	if err != nil {
		return nil, err
	}
	j.reader.env = zarf.Env{Dir: j.briefing.Dir, Getenv: getenv, Patience: j.briefing.Patience}
	j.ledger = newLedger(plan.Decoded, j.briefing.Sources)
	for _, summary := range j.briefing.Said {
		j.said[summary] = true
	}
	return j, nil
}

// A Change is one call to a provider for a uds_package.
type Change struct {
	Prior    cty.Value // null for a create
	Planned  cty.Value // null for a delete
	Provider cty.Value // the provider's configuration; if it is cty.NilVal, what the plan showed of it is used
}

// A Ruling says whether a change may be made.
type Ruling struct {
	Refused     bool
	Diagnostics []Diagnostic // why it is refused, and any warning that is new

	// Source, unless it is empty, is to be given to the provider in place of the
	// planned one. It names the OCI digest that was checked, which cannot move.
	Source string

	// Done must be called when a change that was not refused has ended, before the
	// engine hears of it. newState is cty.NilVal if the provider gave none.
	Done func(newState cty.Value)
}

// A Diagnostic is for the engine to show.
type Diagnostic struct {
	Error           bool
	Summary, Detail string
}

// Admit judges one change. Once ctx is done, it refuses.
func (j *Judge) Admit(ctx context.Context, change Change) Ruling {
	c := newCall(change)
	if !c.isPackage() {
		return Ruling{Done: func(cty.Value) {}}
	}
	in, planned := j.begin(c)
	if !planned {
		return refusal("it is not in the plan that was checked", "No change of a package in that plan has these values.")
	}

	pinnedSource := j.readSource(ctx, c, &in, change.Provider)
	client := j.readCluster(ctx, &in)
	j.reader.workload(ctx, client, &in)
	j.reader.sources.Forget(c.source.Files)

	j.mu.Lock()
	defer j.mu.Unlock()
	ruling := j.rule(ctx, c, in, client)
	if ruling.Refused {
		j.ledger.end(c, c.before)
		return ruling
	}
	c.admitted = true
	c.source.Files = nil // Other changes need only its claims, and the host may run for hours.
	ruling.Source = pinnedSource
	ruling.Done = func(newState cty.Value) { j.end(c, newState) }
	return ruling
}

func newCall(change Change) *call {
	before, _ := inPlanForm(change.Prior) // a state has no unknown values
	after, unknown := inPlanForm(change.Planned)
	c := &call{action: tfjson.ActionUpdate, before: asAttributes(before), after: asAttributes(after), unknown: asAttributes(unknown)}
	switch {
	case c.before == nil:
		c.action = tfjson.ActionCreate
	case c.after == nil:
		c.action = tfjson.ActionDelete
	}
	return c
}

// isPackage is false for another provider's resource that merely has the same name.
func (c *call) isPackage() bool {
	var names []string
	for _, object := range []attributes{c.before, c.after, c.unknown} {
		names = slices.AppendSeq(names, maps.Keys(object))
	}
	return len(names) == 0 || guard.IsPackage("uds_package", "", names)
}

func (j *Judge) begin(c *call) (in guard.Input, planned bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	planned = j.ledger.begin(c)
	if planned {
		c.source = c.step.source
		j.bringUpToDate(&in, c)
	}
	return in, planned
}

func (j *Judge) end(c *call, newState cty.Value) {
	result := c.before
	if newState != cty.NilVal {
		state, _ := inPlanForm(newState)
		result = asAttributes(state)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.ledger.end(c, result)
}

// bringUpToDate fills in all of the input that depends on the other changes.
func (j *Judge) bringUpToDate(in *guard.Input, c *call) {
	in.Applying, in.InFlight, in.Policy = true, c.identify(), j.briefing.Policy
	in.Policy.Providers = nil // the versions were checked before the apply, and cannot change in it
	in.Plan, in.Sources = j.ledger.view(c)

	in.Stamp = guard.Stamp{ClusterUID: j.briefing.Stamp.ClusterUID}
	for _, s := range c.fits {
		// A step is stamped only if its source was known, so the call has that source.
		if build, stamped := j.briefing.Stamp.Sources[s.Address]; stamped {
			in.Stamp.Sources = map[string]guard.Build{in.InFlight.Address: build}
		}
	}
	if c.action == tfjson.ActionCreate && j.briefing.NewCluster {
		// The cluster is there by now, and is not the one that was pinned or seen.
		in.Policy.CreatedBy, in.Policy.ClusterUID, in.Stamp.ClusterUID = "", "", ""
	}
}

// readSource reads the call's source afresh. If that is an OCI reference, it returns it pinned to the digest that it read.
func (j *Judge) readSource(ctx context.Context, c *call, in *guard.Input, provider cty.Value) (pinned string) {
	deployments := guard.Needs(*in).Deployments
	// At the delete of a replacement, a source that the apply builds may not be there yet.
	if len(deployments) == 0 || c.action == tfjson.ActionDelete && c.source.Pending {
		return ""
	}
	d := deployments[0]
	location := j.reader.env.Locate(d.Source, j.pullFor(d, provider))
	outcome := j.reader.sources.ReadAll(ctx, []zarf.Location{location}, nil)[location]
	c.source = sourceOf(outcome, "")
	in.Sources[d.Address] = c.source
	if outcome.Digest == "" || c.action == tfjson.ActionDelete || strings.Contains(d.Source, "@") {
		return ""
	}
	return d.Source + "@" + outcome.Digest
}

// pullFor returns how the provider will pull. Its configuration is exact, where the plan's copy had to be worked out.
func (j *Judge) pullFor(d guard.Deployment, provider cty.Value) zarf.Pull {
	pull := j.briefing.Pulls[d.Address]
	if provider != cty.NilVal {
		configured, _ := inPlanForm(provider)
		pull, _ = pullSettings(j.reader.env.Getenv, func(name string) cty.Value {
			if value, set := asAttributes(configured)[name].(bool); set {
				return cty.BoolVal(value)
			}
			return cty.NullVal(cty.Bool)
		})
	}
	pull.Architecture = d.Architecture
	return pull
}

// readCluster comes after the source, so that it is as fresh as can be, and is skipped for a package that needs no cluster.
func (j *Judge) readCluster(ctx context.Context, in *guard.Input) *zarf.Client {
	needs := guard.Needs(*in)
	if !needs.Cluster {
		return nil
	}
	var client *zarf.Client
	client, in.Cluster = j.reader.survey(ctx, j.briefing.HeldContext)
	if client != nil {
		j.reader.complete(ctx, client, in, needs)
	}
	return client
}

// rule gives the verdict. It runs under the lock, so that of two changes that claim one release, the second sees the first.
func (j *Judge) rule(ctx context.Context, c *call, in guard.Input, client *zarf.Client) Ruling {
	if ctx.Err() != nil {
		return refusal("the run was interrupted", "The change had not begun.")
	}
	j.bringUpToDate(&in, c)
	r := report.Report{Findings: guard.Check(in).Findings, Cluster: clusterOf(client, in.Cluster)}
	ruling := Ruling{Refused: r.Blocked()}
	for _, f := range r.Findings {
		blocks := f.Severity == guard.Block
		if !blocks && j.said[f.Summary] {
			continue
		}
		j.said[f.Summary] = true
		summary, detail := r.Diagnostic(f)
		if alike := in.InFlight.Alike; len(alike) > 0 && f.Address != "" {
			detail += "\n\n" + report.Printable(fmt.Sprintf("The engine does not tell a provider which resource a change is for. This one fits %s, and also %s.",
				in.InFlight.Address, strings.Join(alike, ", ")))
		}
		prefix := "tf: "
		if blocks {
			prefix = refusedPrefix
		}
		ruling.Diagnostics = append(ruling.Diagnostics, Diagnostic{Error: blocks, Summary: prefix + summary, Detail: detail})
	}
	// The provider's private kubeconfig takes in what has been written to the user's since, such as new credentials.
	if !ruling.Refused && client != nil && j.briefing.Kubeconfig != "" {
		if err := client.Snapshot(j.briefing.Kubeconfig); err != nil {
			return refusal("the kube context cannot be held still", err.Error())
		}
	}
	return ruling
}

const refusedPrefix = "tf refused this change: "

func refusal(why, detail string) Ruling {
	return Ruling{Refused: true, Diagnostics: []Diagnostic{{Error: true, Summary: refusedPrefix + why, Detail: detail}}}
}
