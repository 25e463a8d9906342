// Package inventory sets a cluster's packages beside those in state.
package inventory

import (
	"cmp"
	"slices"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/report"
)

// bundleAnnotation is what UDS CLI puts on the packages of a bundle.
const bundleAnnotation = "dev.uds.bundle.name"

// Status is how a package stands to the state.
type Status string

const (
	managed      Status = "managed"
	unmanaged    Status = "unmanaged"
	inconsistent Status = "inconsistent" // its names disagree, or two addresses manage it
	missing      Status = "missing"      // in state, and not in the cluster
)

// An Inventory is every package in a cluster or in state. It is also the JSON document, which is versioned.
type Inventory struct {
	Version  int            `json:"version"`
	Cluster  report.Cluster `json:"cluster"`
	Packages []Package      `json:"packages"`
}

// A Package is one record, or one package in state that has none.
type Package struct {
	ID         string   `json:"id"` // empty if the record cannot be read
	Name       string   `json:"name"`
	Namespace  string   `json:"namespace"`
	Version    string   `json:"version"`
	Secret     string   `json:"secret"`
	Status     Status   `json:"status"`
	Problem    string   `json:"problem,omitempty"`
	Bundle     string   `json:"bundle,omitempty"`
	Addresses  []string `json:"addresses"`
	Optional   []string `json:"optional_components"`
	Releases   []string `json:"releases"`
	SharesWith []string `json:"shares_releases_with"`
}

// Take joins the records with the packages in state.
func Take(cluster report.Cluster, records []fact.Record, state []change.Package) Inventory {
	holders := map[string][]change.Package{}
	for _, m := range state {
		holders[m.ID().Secret()] = append(holders[m.ID().Secret()], m)
	}
	owners := map[fact.Release][]*fact.Record{}
	for i := range records {
		for _, release := range records[i].Releases() {
			owners[release] = append(owners[release], &records[i])
		}
	}

	inv := Inventory{Version: 1, Cluster: cluster, Packages: []Package{}}
	for i := range records {
		r := &records[i]
		inv.Packages = append(inv.Packages, deployed(r, holders[r.Secret], owners))
		delete(holders, r.Secret)
	}
	for secret, managers := range holders {
		inv.Packages = append(inv.Packages, newPackage(managers[0].ID(), secret, missing, managers))
	}
	slices.SortFunc(inv.Packages, func(a, b Package) int { return cmp.Compare(a.Secret, b.Secret) })
	return inv
}

func newPackage(id fact.ID, secret string, status Status, managers []change.Package) Package {
	p := Package{
		ID: id.String(), Name: id.Name, Namespace: id.Namespace, Secret: secret, Status: status,
		Addresses: []string{}, Optional: []string{}, Releases: []string{}, SharesWith: []string{},
	}
	for _, m := range managers {
		p.Addresses = append(p.Addresses, m.Address)
	}
	return p
}

func deployed(r *fact.Record, managers []change.Package, owners map[fact.Release][]*fact.Record) Package {
	p := newPackage(r.ID(), r.Secret, unmanaged, managers)
	p.Version, p.Bundle = r.Data.Metadata.Version, r.Data.Metadata.Annotations[bundleAnnotation]
	p.Optional = append(p.Optional, r.Optional()...)
	for _, release := range r.Releases() {
		p.Releases = append(p.Releases, release.String())
		for _, other := range owners[release] {
			if other != r {
				p.SharesWith = append(p.SharesWith, other.ID().String())
			}
		}
	}
	slices.Sort(p.SharesWith)
	p.SharesWith = slices.Compact(p.SharesWith)

	p.Problem = cmp.Or(r.Flaw(), stateFlaw(r, managers))
	if p.Problem != "" {
		p.Status = inconsistent
	} else if len(managers) > 0 {
		p.Status = managed
	}
	return p
}

func stateFlaw(r *fact.Record, managers []change.Package) string {
	if len(managers) > 1 {
		return "state has it more than once"
	}
	for _, m := range managers {
		if m.ID() != r.ID() || (fact.ID{Namespace: m.Before.Namespace.Value, Name: m.Before.Name.Value}) != r.ID() {
			return "its id, name or namespace in state is not the record's"
		}
	}
	return ""
}
