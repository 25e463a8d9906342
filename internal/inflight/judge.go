package inflight

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/survey"
	"github.com/tapguard/tapguard/internal/verdict"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A Judge checks each change of one apply again, at the moment that it is made:
// with the values that are known by then, a fresh read of its source and of the
// cluster, and what the other changes have claimed. It is safe for concurrent use.
type Judge struct {
	briefing Briefing
	surveyor survey.Surveyor

	mu     sync.Mutex // held for a verdict, and never for a read
	ledger *ledger
	said   map[string]bool // the summaries of the warnings that the user has seen
}

// NewJudge takes a [Briefing] as JSON, and the user's environment.
func NewJudge(encoded []byte, getenv func(string) string) (*Judge, error) {
	j := &Judge{said: map[string]bool{}}
	if err := json.Unmarshal(encoded, &j.briefing); err != nil {
		return nil, errors.New("the guards' briefing is damaged") // the decoder's words could quote the plan
	}
	j.surveyor.Env = zarf.Env{Dir: j.briefing.Dir, Getenv: getenv, Patience: j.briefing.Patience}
	j.surveyor.Renderer.Memory = j.briefing.Renderings
	j.ledger = newLedger(j.briefing.Changes, j.briefing.Sources)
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
func (j *Judge) Admit(ctx context.Context, asked Change) Ruling {
	c := newCall(asked)
	if !c.isPackage() {
		return Ruling{Done: func(cty.Value) {}}
	}
	q, planned := j.begin(c)
	if !planned {
		return refusal("it is not in the plan that was checked", "No change of a package in that plan has these values.")
	}
	address := q.InFlight.Address
	q.Locate = func(d forecast.Deployment, _ bool) survey.Place { return j.locate(c, d, asked.Provider) }
	q.ForcesConflicts = j.briefing.Forces
	if asked.Provider != cty.NilVal {
		q.ForcesConflicts = map[string]bool{address: settingsOf(asked.Provider).ForcesConflicts(j.surveyor.Env.Getenv)}
	}
	surveyed := j.surveyor.Forecast(ctx, q)

	// The verdict is given under the lock, so that of two changes that claim one release, the second sees the first.
	j.mu.Lock()
	defer j.mu.Unlock()
	if source, read := surveyed.Sources[address]; read {
		c.source = source
	}
	if j.ledger.clock != c.began {
		surveyed.Forecast = surveyed.Again(j.question(c))
	}
	ruling := j.rule(ctx, surveyed)
	if ruling.Refused {
		j.ledger.end(c, c.before)
		return ruling
	}
	j.ledger.admit(c)
	source := c.after.Arguments().Source.Value
	if digest := surveyed.Digests[address]; digest != "" && c.action != remove && !strings.Contains(source, "@") {
		ruling.Source = source + "@" + digest
	}
	ruling.Done = func(newState cty.Value) { j.end(c, newState) }
	return ruling
}

func newCall(asked Change) *call {
	c := &call{action: update, before: change.ValueOf(asked.Prior), after: change.ValueOf(asked.Planned)}
	switch {
	case c.before.Known == nil:
		c.action = create
	case c.after.Known == nil:
		c.action = remove
	}
	return c
}

// isPackage is false for another provider's resource that merely has the same name.
func (c *call) isPackage() bool {
	names := slices.Concat(c.before.Names(), c.after.Names())
	return len(names) == 0 || change.IsPackage("uds_package", "", names)
}

func (j *Judge) begin(c *call) (q survey.Question, planned bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.ledger.begin(c) {
		return q, false
	}
	c.source = c.step.source
	return j.question(c), true
}

func (j *Judge) end(c *call, newState cty.Value) {
	result := c.before
	if newState != cty.NilVal {
		result = change.ValueOf(newState)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.ledger.end(c, result)
}

// question asks about a call, with the other changes as far as they have come.
func (j *Judge) question(c *call) survey.Question {
	q := survey.Question{KubeContext: j.briefing.HeldContext}
	q.Changes, q.Known = j.ledger.view(c)
	q.Applying = true
	q.InFlight = c.identify()
	q.Provider = j.briefing.Provider
	q.Policy = j.briefing.Policy
	q.Policy.Providers = nil // the versions were checked before the apply, and cannot change in it
	q.Stamp.ClusterUID = j.briefing.Stamp.ClusterUID
	for _, s := range c.fits {
		// A step is stamped only if its source was known, so the call has that source.
		if build, stamped := j.briefing.Stamp.Sources[s.Address]; stamped {
			q.Stamp.Sources = map[string]verdict.Build{q.InFlight.Address: build}
		}
	}
	if c.action == create && j.briefing.NewCluster {
		// The cluster is there by now, and is not the one that was pinned or seen.
		q.Policy.CreatedBy, q.Policy.ClusterUID, q.Stamp.ClusterUID = "", "", ""
	}
	return q
}

// locate says where a call's source is. The provider's configuration is exact, where the plan's copy had to be worked out.
func (j *Judge) locate(c *call, d forecast.Deployment, provider cty.Value) survey.Place {
	// At the delete of a replacement, a source that the apply builds may not be there yet.
	if c.action == remove && c.source.Pending {
		return survey.Place{Unread: new(c.source)}
	}
	pull := j.briefing.Pulls[d.Address]
	if provider != cty.NilVal {
		pull = survey.PullOf(settingsOf(provider), j.surveyor.Env.Getenv, "")
	}
	pull.Architecture = d.Architecture
	return survey.Place{Source: d.Source, Pull: pull}
}

func settingsOf(provider cty.Value) survey.Settings {
	return func(name string) cty.Value {
		if value, set := change.ValueOf(provider).Get(name).Known.(bool); set {
			return cty.BoolVal(value)
		}
		return cty.NullVal(cty.Bool)
	}
}

// rule judges a forecast, and words the result for the engine.
func (j *Judge) rule(ctx context.Context, surveyed survey.Result) Ruling {
	if ctx.Err() != nil {
		return refusal("the run was interrupted", "The change had not begun.")
	}
	r := report.Report{Findings: guard.Judge(surveyed.Forecast).Findings, Cluster: surveyed.Asked()}
	ruling := Ruling{Refused: r.Blocked()}
	for _, f := range r.Findings {
		blocks := f.Severity == verdict.Block
		if !blocks && j.said[f.Summary] {
			continue
		}
		j.said[f.Summary] = true
		summary, detail := r.Diagnostic(f)
		if alike := surveyed.InFlight.Alike; len(alike) > 0 && f.Address != "" {
			detail += "\n\n" + report.Printable(fmt.Sprintf("The engine does not tell a provider which resource a change is for. This one fits %s, and also %s.",
				surveyed.InFlight.Address, strings.Join(alike, ", ")))
		}
		prefix := "tf: "
		if blocks {
			prefix = refusedPrefix
		}
		ruling.Diagnostics = append(ruling.Diagnostics, Diagnostic{Error: blocks, Summary: prefix + summary, Detail: detail})
	}
	// The provider's private kubeconfig takes in what has been written to the user's since, such as new credentials.
	if !ruling.Refused && surveyed.Client != nil && j.briefing.Kubeconfig != "" {
		if err := surveyed.Client.Snapshot(j.briefing.Kubeconfig); err != nil {
			return refusal("the kube context cannot be held still", err.Error())
		}
	}
	return ruling
}

const refusedPrefix = "tf refused this change: "

func refusal(why, detail string) Ruling {
	return Ruling{Refused: true, Diagnostics: []Diagnostic{{Error: true, Summary: refusedPrefix + why, Detail: detail}}}
}
