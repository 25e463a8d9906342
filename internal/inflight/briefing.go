// Package inflight checks each change of an apply again, at the moment that the provider is asked to make it.
//
// The check before the apply writes a [Briefing]. From that, a [Judge] rules on each call to the
// provider. A call names no resource, so a ledger matches the calls to the planned changes.
package inflight

import (
	"time"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/compat"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/render"
	"github.com/tapguard/tapguard/internal/survey"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A Briefing is what the check before an apply hands on to the [Judge], as JSON. It holds
// the plan's secrets. Both ends are the same program, so its form is free to change.
type Briefing struct {
	Changes    change.Set
	Provider   compat.Row
	Policy     verdict.Policy
	Stamp      verdict.Stamp
	NewCluster bool // the plan creates the cluster, so its creates are for another than today's

	Dir      string
	Patience time.Duration
	Sources  map[string]fact.Source // by address, as they were before the apply, without their files
	Pulls    map[string]survey.Pull // by address, as far as the plan tells the provider's settings
	Forces   map[string]bool        // likewise, whether the provider forces conflicts

	Renderings *render.Memory

	// If the cluster is pinned, the kube context is held, and the provider reads a private kubeconfig.
	HeldContext, Kubeconfig string

	Said []string // the summaries of the findings that the user has seen
}
