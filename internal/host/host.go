package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/versions"
)

const (
	reattachVariable = "TF_REATTACH_PROVIDERS"
	switchVariable   = "TAPGUARD_HOST"
)

// Why a provider is not hosted, where a caller has to tell.
var (
	// ErrEngineRefuses marks a provider that the engine is expected to refuse too. In
	// case it does not, a shadow does not show it that provider: see [Step.Installed].
	ErrEngineRefuses = errors.New("the engine will refuse it")
	// ErrReattached marks a provider that the user has started.
	ErrReattached = errors.New("it is in " + reattachVariable)
)

// Options is what stays the same throughout a run.
type Options struct {
	Dir tfconfig.Dir
	// Env is the user's own environment, which is the providers' too.
	Env       engine.Env
	Selection versions.Selection
	// Requirements are the configuration's. A saved plan has been held to its own.
	Requirements []tfconfig.Requirement
	// AnyVersion is set for a command in which the engine ignores version constraints.
	AnyVersion bool
	// Wrapped is set if the engine is started through a script or a shim.
	Wrapped bool
	// Probe asks whether that wrapper passes TF_REATTACH_PROVIDERS on to the engine.
	Probe func() bool
	// Private is the run's private directory.
	Private       string
	Stdin, Stderr *os.File
}

// A Host hosts the providers of one run.
type Host struct {
	Options

	// seen is what has come of the steps so far.
	seen outcome
	// early is the step that has been anticipated, if any.
	early *Step
	// profiles keeps what the cache may not or cannot: a profile by checksum.
	profiles sync.Map
}

// New returns a host. It reads and starts nothing yet.
func New(options Options) (*Host, error) {
	switch setting := options.Env.Get(switchVariable); setting {
	case "", "on", "off":
		options.Probe = sync.OnceValue(options.Probe)
		return &Host{Options: options}, nil
	default:
		return nil, fmt.Errorf("%s is %q, but can only be on or off", switchVariable, setting)
	}
}

// Providers lists every provider that the engine may start.
func (h *Host) Providers() []string {
	addresses := slices.Collect(maps.Keys(h.Selection.Locked))
	for _, required := range h.Requirements {
		if address := h.Selection.Address(required.Source); slices.Contains(h.Selection.Overridden, address) {
			addresses = append(addresses, address) // init may not have locked it
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// UDSProviders lists those of them that are the UDS provider or a fork of it.
func (h *Host) UDSProviders() []string {
	return slices.DeleteFunc(h.Providers(), func(address string) bool { return !change.IsProvider(address) })
}

// Hosts reports whether the next step will serve the provider's every call.
func (h *Host) Hosts(ctx context.Context, address string) bool {
	_, err := h.prepare(ctx, address)
	return err == nil && h.Reaches()
}

// Reaches reports whether the engine is known to take the providers that it is handed.
// A wrapper may drop the variable that names them, as one that starts a container does.
func (h *Host) Reaches() bool { return !h.Wrapped || h.seen.Served || h.Probe() }

// A provider is one that has been verified, and can be started.
type provider struct {
	Address string
	Path    string // of its executable
	Profile profile

	checksum string
}

// isAnsweredIn reports whether the profile has all that the engine will ask of the provider in a job.
func (p provider) isAnsweredIn(job Job) bool { return job.SchemasOnly && p.Profile.Answers != nil }

// prepareAll returns the job's providers that can be hosted, and why each other cannot.
func (h *Host) prepareAll(ctx context.Context, job Job) ([]provider, map[string]error) {
	providers := make([]provider, len(job.Providers))
	errs := make([]error, len(job.Providers))
	var wg sync.WaitGroup
	for i, address := range job.Providers {
		wg.Go(func() {
			if job.Repeats {
				providers[i], errs[i] = h.approve(address) // a starter needs no profile
			} else {
				providers[i], errs[i] = h.prepare(ctx, address)
			}
		})
	}
	wg.Wait()

	var hosted []provider
	unhosted := map[string]error{}
	for i, address := range job.Providers {
		if errs[i] == nil {
			hosted = append(hosted, providers[i])
		} else {
			unhosted[address] = errs[i]
		}
	}
	return hosted, unhosted
}

// prepare is approve, and also finds the provider's profile.
func (h *Host) prepare(ctx context.Context, address string) (provider, error) {
	p, err := h.approve(address)
	if err != nil {
		return provider{}, err
	}
	p.Profile, err = h.profileOf(ctx, address, installation{p.Path, p.checksum})
	return p, err
}

// approve verifies a provider anew, since a prompt may have waited for an hour.
func (h *Host) approve(address string) (provider, error) {
	if err := h.checkAllowed(address); err != nil {
		return provider{}, err
	}
	installed, err := h.verify(address)
	return provider{Address: address, Path: installed.executable, checksum: installed.checksum}, err
}

// checkAllowed fails for a provider that the user has taken in hand.
func (h *Host) checkAllowed(address string) error {
	if _, err := h.usersProviders(); err != nil {
		return errors.Join(err, ErrEngineRefuses)
	}
	switch {
	case slices.Contains(h.Selection.Reattached, address):
		return ErrReattached
	case slices.Contains(h.Selection.Overridden, address):
		return errors.New("it is in dev_overrides")
	case h.Env.Get(switchVariable) == "off":
		return errors.New(switchVariable + " is off")
	default:
		return nil
	}
}

// usersProviders returns the entries of the user's own TF_REATTACH_PROVIDERS.
func (h *Host) usersProviders() (tfexec.ReattachInfo, error) {
	var entries tfexec.ReattachInfo
	text := h.Env.Get(reattachVariable)
	if text == "" {
		return entries, nil
	}
	err := json.Unmarshal([]byte(text), &entries)
	return entries, err
}
