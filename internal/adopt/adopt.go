// Package adopt writes the configuration that takes over what UDS CLI deployed.
//
// [Bundle] joins each entry of a bundle with its record and its source into a deployment,
// and refuses a bundle that is not what the cluster runs. A translator turns each deployment
// into a resource, and a tracer finds the places in its values that should be references: to a
// secret, a shared setting, or another package's export. Each resource is then read back from
// its HCL and judged by the guards, which say what its first apply would change.
//
// [Handover] does the same for a package that was deployed under an alias, and puts the
// resource at the end of a script that frees the workload for it.
//
// Nothing here changes the cluster. Package bundle knows UDS CLI's side, and this one the provider's.
package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
	"github.com/tapguard/tapguard/internal/compat"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// Input is what an adoption starts from.
type Input struct {
	Bundle    *bundle.Bundle // a handover can do without
	Settings  bundle.Settings
	Directory Directory
	Cluster   Cluster
	Reader    Reader
	Provider  Provider
	NoDryRun  bool // a guard block turns the dry run off
}

// Provider is how the provider will behave in the first apply.
type Provider struct {
	compat.Row
	ForcesConflicts bool // its force_helm_ssa_conflicts is on
}

// Directory is the configuration that the blocks are to join.
type Directory struct {
	Path         string
	HasTerraform bool // it has a terraform block
	RequiresUDS  bool // that names the UDS provider
	HasProvider  bool // it has a provider block for it

	// Declares reports whether it has an address such as uds_package.web, var.x or local.x.
	Declares func(address string) bool
	// Managed has the address of each package in its state.
	Managed map[fact.ID]string
}

// Cluster is the cluster, with all of its records.
type Cluster struct {
	Context, UID string
	Records      []fact.Record
}

// Architecture returns that of the cluster's packages, or "" if it has none.
func (c Cluster) Architecture() string {
	for _, record := range c.Records {
		if architecture := record.Data.Metadata.Architecture; architecture != "" {
			return architecture
		}
	}
	return ""
}

// A Reader reads what the bundle and the records point to.
type Reader interface {
	// Source returns the package that a uds_package's source holds, with its small files.
	Source(ctx context.Context, source, architecture string) (fact.Source, error)
	Releases(ctx context.Context, releases []fact.Release) map[fact.Release]fact.LiveRelease
	// Finish works out a forecast with its objects, for which it asks the cluster.
	Finish(ctx context.Context, draft *forecast.Draft) *forecast.Forecast
}

// An Adoption is a bundle as a configuration. Its texts hold no secret,
// but quote names from files and from the cluster.
type Adoption struct {
	Packages   []Outcome
	FirstApply []string // the lines that say which objects the first apply changes

	Warnings []string // what the user should mend, such as what the first apply would still change
	Notes    []string // what needs nothing done. The configuration ends with these
	Changes  bool     // the first apply would change a setting, or be refused

	configuration, secrets []byte
}

// An Outcome is what became of one entry of the bundle.
type Outcome struct {
	ID      fact.ID
	Version string
	Address string // empty if it was left out
	Reason  string // why it was left out
	Command string // the way to take it over after all, if there is one

	resource *resource
}

// Bundle translates the bundle's packages, or only the named ones. It reports every mismatch with the cluster at once.
func Bundle(ctx context.Context, in Input, only []string) (*Adoption, error) {
	deployments, err := in.joinAll(ctx, only)
	if err != nil {
		return nil, err
	}
	t := newTranslator(in, in.findSecrets(ctx, deployments))
	t.useLocals = true

	adoption := &Adoption{}
	var errs []error
	for i := range in.Bundle.Packages {
		entry := &in.Bundle.Packages[i]
		d := deployments[entry]
		if d == nil {
			t.pass(entry)
			continue
		}
		outcome, err := t.adopt(ctx, d)
		errs = append(errs, err)
		adoption.Packages = append(adoption.Packages, outcome)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}

	t.listLeftovers(len(only) == 0)
	adoption.configuration, adoption.secrets = t.files(adoption.Packages)
	adoption.Warnings = t.warnings
	adoption.Notes = t.notes
	adoption.FirstApply = describe(t.effects)
	adoption.Changes = t.changes
	return adoption, nil
}

func (in Input) joinAll(ctx context.Context, only []string) (map[*bundle.Package]*deployment, error) {
	var errs []error
	for _, name := range only {
		if !slices.ContainsFunc(in.Bundle.Packages, func(p bundle.Package) bool { return p.Name == name }) {
			errs = append(errs, fmt.Errorf("%s has no package %q", in.Bundle.Field, name))
		}
	}

	deployments := map[*bundle.Package]*deployment{}
	entries := map[fact.ID]*bundle.Package{}
	for i := range in.Bundle.Packages {
		entry := &in.Bundle.Packages[i]
		// A package that is not adopted is identified too: others may have to wait for its resource.
		err := in.identify(ctx, entry)
		if len(only) > 0 && !slices.Contains(only, entry.Name) {
			continue
		}
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if first, seen := entries[idOf(entry)]; seen {
			errs = append(errs, entry.Field.Errorf("%s deploys %q too, and the cluster has one record for both; take one out", first.Field, idOf(entry)))
			continue
		}
		entries[idOf(entry)] = entry

		d, err := in.join(ctx, entry)
		deployments[entry] = d
		errs = append(errs, err)
	}
	return deployments, errors.Join(errs...)
}

// adopt translates one package, or says why it has to be left out.
func (t *translator) adopt(ctx context.Context, d *deployment) (Outcome, error) {
	outcome := Outcome{ID: d.id, Version: d.version()}
	r, err := t.importOf(ctx, d)
	if obstacle, ok := errors.AsType[*obstacleError](err); ok {
		outcome.Reason = obstacle.reason
		outcome.Command = obstacle.command
		t.leaveOut(d)
		return outcome, nil
	}
	if err != nil {
		t.leaveOut(d)
		return outcome, err
	}
	outcome.Address = r.address()
	outcome.resource = r
	t.follow(d.entry, r.address())
	return outcome, nil
}

func (t *translator) importOf(ctx context.Context, d *deployment) (*resource, error) {
	if address, managed := t.Directory.Managed[d.id]; managed {
		return nil, obstacle("%s manages it already", address)
	}
	if moved, found := d.movedChart(); found {
		return nil, obstacle("%s puts a chart in a namespace of its own, which uds_package cannot say; keep it with UDS CLI", moved)
	}
	if d.isAlias() {
		reason := fmt.Sprintf("it is package %q under an alias, which uds_package cannot say", d.canonical().Name)
		return nil, &obstacleError{reason, t.handoverCommand(d)}
	}
	return t.translate(ctx, d, t.importInto(d))
}

// An obstacleError is something that a uds_package cannot say. It costs one package, and not the adoption.
type obstacleError struct{ reason, command string }

func (e *obstacleError) Error() string { return e.reason }

func obstacle(format string, args ...any) error {
	return &obstacleError{reason: fmt.Sprintf(format, args...)}
}

func (t *translator) handoverCommand(d *deployment) string {
	words := []string{"tf guard handover", "-bundle=" + verdict.ShellWord(t.Bundle.Field.String())}
	if config := t.Settings.Config.Field.String(); config != "" {
		words = append(words, "-config="+verdict.ShellWord(config))
	}
	return strings.Join(append(words, verdict.ShellWord(d.id.String()), verdict.ShellWord(d.source)), " ")
}
