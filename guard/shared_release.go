package guard

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// sharedRelease finds changes that reach another package's Helm release. Helm
// lets the second owner in silently, and removing either owner then removes the workload.
func sharedRelease(f *forecast.Forecast) []verdict.Finding {
	o := ownershipOf(f)
	var findings []verdict.Finding
	for _, p := range f.Packages {
		findings = append(findings, o.uninstalled(p)...)
		if _, known := p.Target(); known {
			findings = append(findings, o.takenOver(f, p)...)
		}
	}
	return findings
}

// ownership is who has which release today, and who is about to.
type ownership struct {
	owners      map[Release][]*fact.Record
	byNamespace map[string][]*fact.Record
	claimants   map[Release][]*forecast.Package
	removers    map[*fact.Record]*forecast.Package
}

func ownershipOf(f *forecast.Forecast) ownership {
	o := ownership{map[Release][]*fact.Record{}, map[string][]*fact.Record{}, map[Release][]*forecast.Package{}, map[*fact.Record]*forecast.Package{}}
	for _, secret := range slices.Sorted(maps.Keys(f.Records)) {
		r := f.Records[secret]
		for _, release := range r.Releases() {
			o.owners[release] = append(o.owners[release], r)
			if known := o.byNamespace[release.Namespace]; len(known) == 0 || known[len(known)-1] != r {
				o.byNamespace[release.Namespace] = append(known, r)
			}
		}
	}
	for _, p := range f.Packages {
		if p.Removes() && p.Record != nil {
			o.removers[p.Record] = p
		}
		for _, c := range p.Claims {
			o.claimants[c.Release] = append(o.claimants[c.Release], p)
		}
	}
	return o
}

// uninstalled finds the surviving records that lose a release when p is deleted, or drops a component.
func (o ownership) uninstalled(p *forecast.Package) []verdict.Finding {
	if p.Record == nil || p.IdentityFlaw() != "" {
		return nil
	}
	var victims []*fact.Record
	lost := map[*fact.Record][]Release{}
	for _, release := range p.Record.ReleasesWhere(func(c string) bool { return p.Removes() || p.Fate == change.Updated && p.RemovesComponent(c) }) {
		for _, r := range o.owners[release] {
			if r != p.Record && o.removers[r] == nil {
				if lost[r] == nil {
					victims = append(victims, r)
				}
				lost[r] = append(lost[r], release)
			}
		}
	}
	var findings []verdict.Finding
	for _, r := range victims {
		finding := about(p, Block,
			fmt.Sprintf("%s would uninstall %s, which package %q also owns", p.Label(), verdict.ReleaseList(lost[r]), r.ID()),
			fmt.Sprintf("The record of %q would stay, with its workload gone, and no plan would show that.", r.ID()), letGo(p))
		if p.Removes() {
			finding.Effects = []Effect{recordEffect(p.ID(), recordVersion(p.Record), "removed")}
		}
		finding.Effects = append(finding.Effects, recordEffect(r.ID(), recordVersion(r), recordVersion(r)))
		for _, release := range lost[r] {
			finding.Effects = append(finding.Effects, releaseEffect(release, p.ID().String()+", "+r.ID().String(), "uninstalled"))
		}
		findings = append(findings, finding)
	}
	return findings
}

// takenOver finds the packages that p's deployment overlaps, once for each.
func (o ownership) takenOver(f *forecast.Forecast, p *forecast.Package) []verdict.Finding {
	found := overlaps{}
	for _, c := range p.Claims {
		for _, r := range o.holding(c) {
			// p's own record is in the way only under create_before_destroy, when it outlives the create.
			if !f.DeploysToExistingCluster(p) || r == p.Record && p.Fate != change.Deleted || f.HandsOver(r, p, c) {
				continue
			}
			v := found.add(r.Secret, r.ID(), c, c.Under(r.Name))
			v.record = r
			v.giver = f.GiverOf(r, c)
			// A remover at another address that installs the release again does not free it.
			if remover := o.removers[r]; remover == p || !slices.Contains(o.claimants[c.Release], remover) {
				v.remover = remover
			}
		}
		for _, other := range o.claimants[c.Release] {
			// Of two that claim a release, report the later address, unless it has the release already.
			if other.Address < p.Address && !owns(p, c.Release) && !other.Renames() {
				id, _ := other.Target()
				found.add(id.Secret(), id, c, c.Release).planned = other
			}
		}
	}
	target, _ := p.Target()
	delete(found, target.Secret()) // that is the same package, which other checks report

	var findings []verdict.Finding
	for _, secret := range slices.Sorted(maps.Keys(found)) {
		findings = append(findings, found[secret].finding(p))
	}
	return findings
}

// holding returns the records that have a claim's release, or its raw manifests under their own name.
func (o ownership) holding(c forecast.Claim) []*fact.Record {
	if !c.IsRaw() {
		return o.owners[c.Release]
	}
	return slices.DeleteFunc(slices.Clone(o.byNamespace[c.Namespace]), func(r *fact.Record) bool {
		return !slices.Contains(o.owners[c.Under(r.Name)], r)
	})
}

// owns reports whether p is an update whose record has the release already.
func owns(p *forecast.Package, release Release) bool {
	return p.Fate == change.Updated && p.Record != nil && slices.Contains(p.Record.Releases(), release)
}
