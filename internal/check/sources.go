package check

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/zarf"
)

// readSources finds out what each deployment's source holds, or why it cannot yet.
func (v *Verifier) readSources(ctx context.Context, in guard.Input, deployments []guard.Deployment) map[string]guard.Source {
	plan := tfconfig.NewIndex(v.Config.Modules).With(in.Plan, v.Workspace)
	sources := map[string]guard.Source{}
	locations := map[string]zarf.Location{}
	doubts := map[string]string{}
	for _, d := range deployments {
		address, _ := tfconfig.ParseAddress(d.Address)
		validate, _ := setting(plan, address, "validate_packages_on_plan", true)
		allowHTTP, httpDoubt := setting(plan, address, "insecure_force_http", false)
		skipTLS, tlsDoubt := setting(plan, address, "insecure_skip_tls_verification", false)
		location := zarf.Locate(d.Source, v.Config.Dir, zarf.Pull{Architecture: d.Architecture, AllowHTTP: allowHTTP, SkipTLSVerify: skipTLS})

		if awaits, pending := pendingOn(plan, address, d, location); pending {
			sources[d.Address] = guard.Source{Pending: true, Awaits: awaits}
		} else if !validate && !in.Applying {
			sources[d.Address] = guard.Source{Deferred: true}
		} else if locations[d.Address] = location; location.File == "" {
			doubts[d.Address] = httpDoubt + tlsDoubt
		}
	}

	progress := startProgress(v.Progress, locations)
	outcomes := v.sources.ReadAll(ctx, slices.Collect(maps.Values(locations)), progress.done)
	progress.stop()
	for address, location := range locations {
		if outcome := outcomes[location]; outcome.Err != nil {
			sources[address] = guard.Source{Problem: outcome.Err.Error() + doubts[address]}
		} else {
			sources[address] = guard.Source{Package: outcome.Package}
		}
	}
	return sources
}

// pendingOn reports whether only the apply decides what a source holds, and which resources decide it.
func pendingOn(plan *tfconfig.Plan, address tfconfig.Address, d guard.Deployment, location zarf.Location) ([]string, bool) {
	switch {
	case d.Source == "":
		return plan.Awaits(address, "source"), true
	case location.File == "" && d.Architecture == "":
		return plan.Awaits(address, "architecture"), true
	case strings.HasPrefix(d.Source, "oci://"):
		return nil, false
	}
	builders := plan.Builders(address, d.Source)
	return builders, len(builders) > 0
}

// setting resolves a provider's bool as the provider does: its argument, else its
// variable, else the default. Where the argument cannot be worked out, the
// variable stands in for it, and doubt is a clause that says so.
func setting(plan *tfconfig.Plan, address tfconfig.Address, name string, fallback bool) (value bool, doubt string) {
	argument := plan.Setting(address, name)
	if argument.IsKnown() && !argument.IsNull() {
		return argument.True(), ""
	}
	variable := "UDS_" + strings.ToUpper(name)
	if value, err := strconv.ParseBool(os.Getenv(variable)); err == nil {
		return value, ""
	}
	if !argument.IsKnown() {
		doubt = fmt.Sprintf("; tf cannot work out the provider's %s and took it as %t, so set %s if it is not", name, fallback, variable)
	}
	return fallback, doubt
}
