package check

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/zarf"
)

// readSources finds out what each deployment's source holds, or why it cannot yet.
// It also returns how each would be pulled. Both maps are by address.
func (v *Verifier) readSources(ctx context.Context, in guard.Input, deployments []guard.Deployment) (map[string]guard.Source, map[string]zarf.Pull) {
	plan := v.Config.Index.With(in.Plan, v.Workspace)
	env := v.reader.env
	sources := map[string]guard.Source{}
	pulls := map[string]zarf.Pull{}
	locations := map[string]zarf.Location{}
	doubts := map[string]string{}
	for _, d := range deployments {
		// An address that cannot be parsed has no settings, and its source is read with the strict defaults.
		address, _ := tfconfig.ParseAddress(d.Address)
		argument := func(name string) cty.Value { return plan.Setting(address, name) }
		// If this is in doubt, the source is read: that is never less safe.
		validate, _ := setting(env.Getenv, argument, "validate_packages_on_plan", true)
		pull, doubt := pullSettings(env.Getenv, argument)
		pull.Architecture = d.Architecture
		pulls[d.Address] = pull
		location := env.Locate(d.Source, pull)

		awaits, pending := pendingOn(plan, address, d, location)
		switch {
		case pending:
			sources[d.Address] = guard.Source{Pending: true, Awaits: awaits}
		case !validate && !in.Applying:
			sources[d.Address] = guard.Source{Deferred: true}
		case location.File != "":
			locations[d.Address] = location
		default:
			locations[d.Address], doubts[d.Address] = location, doubt
		}
	}

	progress := startProgress(v.Progress, locations)
	outcomes := v.reader.sources.ReadAll(ctx, slices.Collect(maps.Values(locations)), progress.done)
	progress.stop()
	for address, location := range locations {
		source := sourceOf(outcomes[location], doubts[address])
		resource, _ := tfconfig.ParseAddress(address)
		source.Awaits = plan.Awaits(resource, "namespace")
		sources[address] = source
	}
	return sources, pulls
}

// readDeployed reads the sources that packages were last deployed from, but for those that are to be deployed again.
// Only warnings rest on them, so they are left alone wherever the provider's plan leaves sources alone.
func (v *Verifier) readDeployed(ctx context.Context, in guard.Input, needs guard.Reads) map[string]guard.Source {
	if !in.Cluster.Reached {
		return nil
	}
	same := func(d guard.Deployment) bool { return slices.Contains(needs.Deployments, d) }
	in.Applying = false
	deployed, _ := v.readSources(ctx, in, slices.DeleteFunc(slices.Clone(needs.Deployed), same))
	for _, d := range needs.Deployed {
		if same(d) {
			deployed[d.Address] = in.Sources[d.Address]
		}
	}
	return deployed
}

// pendingOn reports whether only the apply decides what a source holds, and which resources decide it.
func pendingOn(plan *tfconfig.Plan, address tfconfig.Address, d guard.Deployment, location zarf.Location) ([]string, bool) {
	switch {
	case d.Unknown:
		return plan.Awaits(address, "source"), true
	case d.Source == "":
		return nil, false
	case location.File == "" && d.Architecture == "":
		return plan.Awaits(address, "architecture"), true
	case strings.HasPrefix(d.Source, "oci://"):
		return nil, false
	}
	builders := plan.Builders(address, d.Source)
	return builders, len(builders) > 0
}

// pullSettings resolves the provider's settings that bear on a registry.
func pullSettings(getenv func(string) string, argument func(name string) cty.Value) (pull zarf.Pull, doubt string) {
	allowHTTP, httpDoubt := setting(getenv, argument, "insecure_force_http", false)
	skipTLS, tlsDoubt := setting(getenv, argument, "insecure_skip_tls_verification", false)
	return zarf.Pull{AllowHTTP: allowHTTP, SkipTLSVerify: skipTLS}, httpDoubt + tlsDoubt
}

// setting resolves a provider's bool as the provider does: its argument, else its
// variable, else the default. Where the argument cannot be worked out, the
// variable stands in for it, and doubt is a clause that says so.
func setting(getenv func(string) string, argument func(name string) cty.Value, name string, fallback bool) (value bool, doubt string) {
	given := argument(name)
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
