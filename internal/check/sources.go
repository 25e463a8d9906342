package check

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/survey"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A locator says where each source of one plan is.
type locator struct {
	env      zarf.Env
	graph    *change.Graph
	settings *tfconfig.Plan
	applying bool
}

// settingsOf returns the settings of the provider that serves a resource.
func (l locator) settingsOf(address string) survey.Settings {
	// An address that cannot be parsed has no settings, and its source is read with the strict defaults.
	resource, _ := tfconfig.ParseAddress(address)
	return func(name string) cty.Value { return l.settings.Setting(resource, name) }
}

func (l locator) locate(d forecast.Deployment, deployed bool) survey.Place {
	settings := l.settingsOf(d.Address)
	if awaits, pending := l.pendingOn(d); pending {
		return survey.Place{Unread: &fact.Source{Pending: true, Awaits: awaits}}
	}
	// If this setting is in doubt, the source is read: that is never less safe.
	// Only warnings rest on a deployed source, so an apply too may leave that one unread.
	validate, _ := settings.Bool(l.env.Getenv, "validate_packages_on_plan", true)
	if !validate && (deployed || !l.applying) {
		return survey.Place{Unread: &fact.Source{Deferred: true}}
	}
	pull := survey.PullOf(settings, l.env.Getenv, d.Architecture)
	return survey.Place{Source: d.Source, Pull: pull, Awaits: l.graph.Awaits(d.Address, "namespace"), Unvalidated: !validate}
}

// pendingOn reports whether only the apply decides what a source holds, and which resources decide it.
func (l locator) pendingOn(d forecast.Deployment) ([]string, bool) {
	switch {
	case d.Unknown:
		return l.graph.Awaits(d.Address, "source"), true
	case d.Source == "":
		return nil, false
	case l.env.Locate(d.Source, zarf.Pull{}).File == "" && d.Architecture == "":
		return l.graph.Awaits(d.Address, "architecture"), true
	case strings.HasPrefix(d.Source, "oci://"):
		return nil, false
	}
	builders := l.graph.Builders(d.Address, d.Source)
	return builders, len(builders) > 0
}
