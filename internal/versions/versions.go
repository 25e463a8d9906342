// Package versions finds the exact version of each provider, and adds them to
// the engine's JSON.
package versions

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/patcher"
)

// Exact maps full provider addresses to versions. A version is nil if the
// provider that runs is not an installed release.
type Exact map[string]*string

// A Selection is what decides the versions.
type Selection struct {
	// Lock is the text of the lock file, and Locked what it selects.
	Lock   []byte
	Locked Exact
	// Hashes are the checksums that it accepts of each provider.
	Hashes map[string][]string
	// Overridden lists the providers that run from elsewhere: those in dev_overrides,
	// and the Reattached ones, which are in TF_REATTACH_PROVIDERS.
	Overridden, Reattached []string

	directories map[string]string // of the providers in dev_overrides
	tofu        bool
}

// Address returns the full address of a provider's source.
func (s Selection) Address(source string) string { return fullAddress(source, s.tofu) }

// Select reads the selection for file, or for dir itself if file is empty. A
// plan has a lock file of its own. A state file has none, and that of an
// encrypted plan cannot be read, but the engine holds it equal to dir's.
func Select(dir tfconfig.Dir, file string, tofu bool) (Selection, error) {
	s := Selection{Reattached: reattached(dir.Env, tofu), tofu: tofu}
	s.directories = devOverrides(dir.Env, tofu)
	s.Overridden = slices.Concat(s.Reattached, slices.Sorted(maps.Keys(s.directories)))
	err := engine.ErrSealed
	if file != "" {
		s.Lock, err = engine.ReadLock(dir.Abs(file))
	}
	if errors.Is(err, engine.ErrSealed) {
		s.Lock, err = os.ReadFile(dir.LockFile())
		if errors.Is(err, os.ErrNotExist) {
			err = nil
		}
	}
	if err != nil {
		return s, err
	}
	err = s.parseLock()
	return s, err
}

func (s *Selection) parseLock() error {
	file := patcher.File{Name: ".terraform.lock.hcl", Text: s.Lock}
	if diags := file.Check(); diags.HasErrors() {
		return diags
	}
	var lock struct {
		Providers []struct {
			Address string   `hcl:"address,label"`
			Version string   `hcl:"version"`
			Hashes  []string `hcl:"hashes,optional"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
		Rest hcl.Body `hcl:",remain"`
	}
	body, diags := tfconfig.ParseFile(file.Name, file.Text)
	diags = diags.Extend(gohcl.DecodeBody(body, nil, &lock))
	if diags.HasErrors() {
		return fmt.Errorf("reading provider versions: %w", diags)
	}
	s.Locked, s.Hashes = Exact{}, map[string][]string{}
	for _, p := range lock.Providers {
		s.Locked[p.Address] = &p.Version
		s.Hashes[p.Address] = p.Hashes
	}
	return nil
}

// For returns the versions for one of the engine's JSON documents.
func (s Selection) For(document []byte) Exact {
	return s.resolve(func(address string) bool { return Mentions(document, address) })
}

// resolve lists an overridden provider if it is locked or in use; one that is
// overridden for the sake of other projects is left out.
func (s Selection) resolve(used func(address string) bool) Exact {
	exact := Exact{}
	maps.Copy(exact, s.Locked)
	for _, address := range s.Overridden {
		if _, locked := exact[address]; locked || used(address) {
			exact[address] = nil
		}
	}
	return exact
}

// Mentions reports whether a JSON document names the provider.
func Mentions(document []byte, address string) bool {
	return bytes.Contains(document, []byte(`"`+address+`"`))
}
