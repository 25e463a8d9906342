package check

import (
	"encoding/json"
	"slices"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A briefing is what the check before an apply hands on to the [Judge]. It holds
// the plan's secrets. Both ends are the same program, so its form is free to change.
type briefing struct {
	Plan       json.RawMessage
	Policy     guard.Policy
	Stamp      guard.Stamp
	NewCluster bool // the plan creates the cluster, so its creates are for another than today's

	Dir      string
	Patience time.Duration
	Sources  map[string]guard.Source // by address, as they were before the apply
	Pulls    map[string]zarf.Pull    // by address, as far as the plan tells the provider's settings

	// If the cluster is pinned, the kube context is held, and the provider reads a private kubeconfig.
	HeldContext, Kubeconfig string

	Said []string // the summaries of the findings that the user has seen
}

// pendingChanges returns the changes for which the engine will call on a provider to change a package.
func pendingChanges(plan *tfjson.Plan) []*tfjson.ResourceChange {
	return slices.DeleteFunc(slices.Clone(plan.ResourceChanges), func(rc *tfjson.ResourceChange) bool {
		return !guard.ChangesPackage(rc) || rc.Change.Actions.NoOp() || rc.Change.Actions.Forget()
	})
}

// allHosted reports whether every change to a package will pass through the host, and so be checked again.
func allHosted(plan *tfjson.Plan, hosted func(provider string) bool) bool {
	return hosted != nil && !slices.ContainsFunc(pendingChanges(plan), func(rc *tfjson.ResourceChange) bool { return !hosted(rc.ProviderName) })
}

// brief returns the briefing for a plan that has passed, or nil if the plan changes no package.
func (v *Verifier) brief(planJSON []byte, c checked) ([]byte, error) {
	if len(pendingChanges(c.in.Plan)) == 0 {
		return nil, nil
	}
	b := briefing{
		Plan:       planJSON,
		Policy:     c.in.Policy,
		Stamp:      c.verdict.Stamp,
		NewCluster: c.needs.NewCluster,
		Dir:        v.Dir,
		Patience:   v.Patience,
		Sources:    map[string]guard.Source{},
		Pulls:      c.pulls,
	}
	for address, source := range c.in.Sources {
		source.Files = nil // each change reads its own afresh
		b.Sources[address] = source
	}
	if v.pinned != nil {
		b.HeldContext, b.Kubeconfig = v.pinned.Context, heldKubeconfig(v.PrivateDir)
	}
	for _, f := range c.verdict.Findings {
		b.Said = append(b.Said, f.Summary)
	}
	return json.Marshal(b)
}
