package guard

import (
	"fmt"
	"maps"
	"slices"
)

// sharedRelease finds changes that reach another package's Helm release. Helm
// lets the second owner in silently, and removing either owner then removes the workload.
func sharedRelease(f *facts) []Finding {
	o := f.ownership()
	var findings []Finding
	for _, p := range f.packages {
		findings = append(findings, o.uninstalled(p)...)
		if _, known := p.target(); known {
			findings = append(findings, o.takenOver(f, p)...)
		}
	}
	return findings
}

// ownership is who has which release today, and who is about to.
type ownership struct {
	owners      map[Release][]*Record
	byNamespace map[string][]*Record
	claimants   map[Release][]*instance
	removers    map[*Record]*instance
}

func (f *facts) ownership() ownership {
	o := ownership{map[Release][]*Record{}, map[string][]*Record{}, map[Release][]*instance{}, map[*Record]*instance{}}
	for _, secret := range slices.Sorted(maps.Keys(f.records)) {
		r := f.records[secret]
		for _, release := range r.Releases() {
			o.owners[release] = append(o.owners[release], r)
			if known := o.byNamespace[release.Namespace]; len(known) == 0 || known[len(known)-1] != r {
				o.byNamespace[release.Namespace] = append(known, r)
			}
		}
	}
	for _, p := range f.packages {
		if p.removes() && p.record != nil {
			o.removers[p.record] = p
		}
		for _, c := range p.claims {
			o.claimants[c.Release] = append(o.claimants[c.Release], p)
		}
	}
	return o
}

// uninstalled finds the surviving records that lose a release when p is deleted, or drops a component.
func (o ownership) uninstalled(p *instance) []Finding {
	if p.record == nil || p.identityFlaw() != "" {
		return nil
	}
	var victims []*Record
	lost := map[*Record][]Release{}
	for _, release := range p.record.releasesOf(func(c string) bool { return p.removes() || p.fate == updated && p.uninstalls(c) }) {
		for _, r := range o.owners[release] {
			if r != p.record && o.removers[r] == nil {
				if lost[r] == nil {
					victims = append(victims, r)
				}
				lost[r] = append(lost[r], release)
			}
		}
	}
	var findings []Finding
	for _, r := range victims {
		finding := p.finding(Block,
			fmt.Sprintf("%s would uninstall %s, which package %q also owns", p.label(), releaseList(lost[r]), r.ID()),
			fmt.Sprintf("The record of %q would stay, with its workload gone, and no plan would show that.", r.ID()), letGo(p))
		if p.removes() {
			finding.Effects = []Effect{recordEffect(p.id(), p.record.version(), "removed")}
		}
		finding.Effects = append(finding.Effects, recordEffect(r.ID(), r.version(), r.version()))
		for _, release := range lost[r] {
			finding.Effects = append(finding.Effects, releaseEffect(release, p.id().String()+", "+r.ID().String(), "uninstalled"))
		}
		findings = append(findings, finding)
	}
	return findings
}

func releaseList(releases []Release) string {
	names := make([]string, len(releases))
	for i, release := range releases {
		names[i] = release.String()
	}
	if len(names) == 1 {
		return "Helm release " + names[0]
	}
	return "Helm releases " + few(names)
}

// takenOver finds the packages that p's deployment overlaps, once for each.
func (o ownership) takenOver(f *facts, p *instance) []Finding {
	found := overlaps{}
	for _, c := range p.claims {
		for _, r := range o.holding(c) {
			// p's own record is in the way only under create_before_destroy, when it outlives the create.
			if !f.meets(p) || r == p.record && p.fate != deleted || f.handsOver(r, p, c) {
				continue
			}
			v := found.add(r.Secret, r.ID(), c, c.under(r.Name))
			v.record = r
			v.giver = f.giverOf(r, c)
			// A remover at another address that installs the release again does not free it.
			if remover := o.removers[r]; remover == p || !slices.Contains(o.claimants[c.Release], remover) {
				v.remover = remover
			}
		}
		for _, other := range o.claimants[c.Release] {
			// Of two that claim a release, report the later address, unless it has the release already.
			if other.address < p.address && !p.owns(c.Release) && !other.renames() {
				id, _ := other.target()
				found.add(id.Secret(), id, c, c.Release).planned = other
			}
		}
	}
	target, _ := p.target()
	delete(found, target.Secret()) // that is the same package, which other checks report

	var findings []Finding
	for _, secret := range slices.Sorted(maps.Keys(found)) {
		findings = append(findings, found[secret].finding(p))
	}
	return findings
}

// holding returns the records that have a claim's release, or its raw manifests under their own name.
func (o ownership) holding(c claim) []*Record {
	if c.manifest == "" {
		return o.owners[c.Release]
	}
	return slices.DeleteFunc(slices.Clone(o.byNamespace[c.Namespace]), func(r *Record) bool {
		return !slices.Contains(o.owners[c.under(r.Name)], r)
	})
}

// owns reports whether p is an update whose record has the release already.
func (p *instance) owns(release Release) bool {
	return p.fate == updated && p.record != nil && slices.Contains(p.record.Releases(), release)
}
