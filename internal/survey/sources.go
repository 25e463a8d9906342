package survey

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A Place is where a source is read from, or why it is not read.
type Place struct {
	Unread *fact.Source // if set, it stands for the source, and nothing is read

	Source string // as the resource has it
	Pull   Pull

	Awaits      []string // see fact.Source
	Unvalidated bool     // see fact.Source
}

// Pull is how the provider pulls from a registry, as far as that can be told.
type Pull struct {
	zarf.Pull
	Doubt string // a clause on what could not be told, to add if the pull fails
}

// Settings returns an argument of the provider's block. It is null if it is not set, and unknown if it cannot be worked out.
type Settings func(name string) cty.Value

// PullOf resolves the provider's settings that bear on a registry.
func PullOf(settings Settings, getenv func(string) string, architecture string) Pull {
	allowHTTP, httpDoubt := settings.Bool(getenv, "insecure_force_http", false)
	skipTLS, tlsDoubt := settings.Bool(getenv, "insecure_skip_tls_verification", false)
	return Pull{Pull: zarf.Pull{Architecture: architecture, AllowHTTP: allowHTTP, SkipTLSVerify: skipTLS}, Doubt: httpDoubt + tlsDoubt}
}

// Bool resolves a setting as the provider does: its argument, else its variable, else the default.
// If the argument cannot be worked out, the variable stands in for it, and doubt is a clause that says so.
func (s Settings) Bool(getenv func(string) string, name string, fallback bool) (value bool, doubt string) {
	given := s(name)
	if given.IsKnown() && !given.IsNull() {
		return given.True(), ""
	}
	variable := "UDS_" + strings.ToUpper(name)
	// The provider itself refuses a variable that is set to anything but a bool.
	if value, err := strconv.ParseBool(getenv(variable)); err == nil {
		return value, ""
	}
	if !given.IsKnown() {
		doubt = fmt.Sprintf("; tf cannot work out the provider's %s and took it as %t, so set %s if it is not", name, fallback, variable)
	}
	return fallback, doubt
}

// readSources returns what each deployment's source holds, and the digest of each OCI reference, by address.
func (s *Surveyor) readSources(ctx context.Context, deployments []forecast.Deployment, locate func(forecast.Deployment) Place) (map[string]fact.Source, map[string]string) {
	sources := map[string]fact.Source{}
	places := map[string]Place{}
	locations := map[string]zarf.Location{}
	distinct := map[zarf.Location]bool{}
	for _, d := range deployments {
		place := locate(d)
		if place.Unread != nil {
			sources[d.Address] = *place.Unread
			continue
		}
		places[d.Address] = place
		locations[d.Address] = s.Env.Locate(place.Source, place.Pull.Pull)
		distinct[locations[d.Address]] = true
	}

	progress := startProgress(s.Progress, "reading package sources", len(distinct))
	outcomes := s.sources.ReadAll(ctx, slices.Collect(maps.Keys(distinct)), progress.done)
	progress.stop()

	digests := map[string]string{}
	for address, location := range locations {
		outcome := outcomes[location]
		source := fact.Source{Package: outcome.Package, Definition: outcome.Definition, Files: outcome.Files}
		if outcome.Err != nil {
			source = fact.Source{Problem: outcome.Err.Error(), Absent: zarf.IsAbsent(outcome.Err)}
			if location.File == "" {
				source.Problem += places[address].Pull.Doubt
			}
		}
		source.Awaits = places[address].Awaits
		source.Unvalidated = places[address].Unvalidated
		sources[address], digests[address] = source, outcome.Digest
	}
	return sources, digests
}

// readDeployed reads the sources that packages were last deployed from. One that is also the planned source is not read twice.
func (s *Surveyor) readDeployed(ctx context.Context, q Question, needs forecast.Needs, planned map[string]fact.Source) map[string]fact.Source {
	deployed, _ := s.readSources(ctx, needs.Deployed, func(d forecast.Deployment) Place {
		if slices.Contains(needs.Deployments, d) {
			return Place{Unread: new(planned[d.Address])}
		}
		return q.Locate(d, true)
	})
	return deployed
}

// ForcesConflicts reports whether the provider has Helm take fields from other managers.
// A setting that cannot be worked out counts as on, so that no conflict is refused on a guess. The check in flight knows it.
func (s Settings) ForcesConflicts(getenv func(string) string) bool {
	const name = "force_helm_ssa_conflicts"
	forces, _ := s.Bool(getenv, name, false)
	return forces || !s(name).IsKnown()
}
