package guard

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/guard/internal/values"
)

// dependents finds an uninstall that takes away what a surviving package needs:
// Zarf's init package, or the definition of a kind that it has objects of.
func dependents(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if !p.sound() || !f.current(p) {
			continue
		}
		if p.removes() && p.record.Data.Kind == v1alpha1.ZarfInitConfig {
			findings = append(findings, f.underInit(p)...)
		}
		if f.readsReleases() && len(f.survivors(p)) > 0 {
			findings = append(findings, f.underDefinitions(p)...)
		}
	}
	return findings
}

// survivors returns the sound records, other than p's, that are still there after the apply.
func (f *facts) survivors(p *instance) []*Record {
	gone := map[*Record]bool{p.record: true}
	for _, q := range f.packages {
		if q.removes() && !q.creates {
			gone[q.record] = true
		}
	}
	var records []*Record
	for _, secret := range slices.Sorted(maps.Keys(f.records)) {
		if r := f.records[secret]; !gone[r] && r.Flaw() == "" {
			records = append(records, r)
		}
	}
	return records
}

func (f *facts) underInit(p *instance) []Finding {
	var names []string
	for _, r := range f.survivors(p) {
		// A package that was deployed as connected pulls its images from where they are published.
		if !r.Data.Metadata.YOLO && !r.Connected {
			names = append(names, r.ID().String())
		}
	}
	if len(names) == 0 {
		return nil
	}
	finding := p.finding(Block,
		fmt.Sprintf("%s would uninstall Zarf's init package under %s", p.label(), packageList(names)),
		"Its registry holds their images, and its agent points their pods there. No new pod of theirs could start.",
		p.dependentsHints()...)
	finding.Effects = removal(p.record)
	return []Finding{finding}
}

func packageList(names []string) string {
	if len(names) == 1 {
		return "package " + names[0]
	}
	return "packages " + few(names)
}

func (p *instance) dependentsHints() []Hint {
	switch {
	case p.fate == updated:
		return []Hint{{Text: "keep the component, or delete what needs it first"}}
	case p.creates:
		return []Hint{{Text: "update it in place instead, or delete what needs it first"}}
	}
	return []Hint{{Text: "delete what needs it first, or in the same plan"}, letGo(p)}
}

// definitions returns the kinds whose definitions p's change uninstalls, and the releases of which that cannot be told.
func (f *facts) definitions(p *instance) (kinds []values.Kind, unread []string) {
	for _, release := range p.uninstalled() {
		defined, problem := readManifest(f, release, values.Defines)
		kinds = append(kinds, defined...)
		unread = append(unread, problem...)
	}
	return kinds, unread
}

// uninstalled returns the releases that p's change is sure to uninstall, if only for a moment.
func (p *instance) uninstalled() []Release {
	var releases []Release
	for _, o := range p.outcomes {
		if o.uninstalls() && (p.removes() || !p.componentsUnknown()) {
			releases = append(releases, o.Release)
		}
	}
	return releases
}

// readManifest returns the kinds that find makes out in a release, or else one line on why it cannot.
func readManifest(f *facts, release Release, find func(manifest string) ([]values.Kind, error)) (kinds []values.Kind, problem []string) {
	live := f.live(release)
	if f.excused(live) {
		return nil, nil
	}
	if live.Problem != "" {
		return nil, []string{fmt.Sprintf("Helm release %s cannot be read: %s", release, live.Problem)}
	}
	kinds, err := find(live.Manifest)
	if err != nil {
		return nil, []string{fmt.Sprintf("the manifest of Helm release %s %v", release, err)}
	}
	return kinds, nil
}

// releasesOfDependents returns the releases to read for p: those that it uninstalls,
// and if they turn out to define kinds, those of every surviving package.
func (f *facts) releasesOfDependents(p *instance) []Release {
	releases := p.uninstalled()
	if len(releases) == 0 {
		return nil
	}
	survivors := f.survivors(p)
	if len(survivors) == 0 {
		return nil
	}
	if kinds, _ := f.definitions(p); len(kinds) > 0 {
		for _, r := range survivors {
			releases = append(releases, f.surviving(r)...)
		}
	}
	return releases
}

// surviving returns a record's releases, but for those that the plan uninstalls for good.
func (f *facts) surviving(r *Record) []Release {
	return slices.DeleteFunc(r.Releases(), func(release Release) bool {
		return f.any(func(q *instance) bool {
			o := q.outcomeOf(release)
			return q.record == r && o != nil && o.action == Uninstall
		})
	})
}

func (f *facts) underDefinitions(p *instance) []Finding {
	kinds, unread := f.definitions(p)
	var users []string
	var effects []Effect
	for _, r := range f.survivors(p) {
		if len(kinds) == 0 {
			break
		}
		for _, release := range f.surviving(r) {
			used, problem := readManifest(f, release, func(manifest string) ([]values.Kind, error) { return values.Uses(manifest, kinds) })
			unread = append(unread, problem...)
			if len(used) > 0 {
				users = append(users, r.ID().String())
				effects = append(effects, releaseEffect(release, r.ID().String(), "loses its objects of kind "+kindList(used)))
			}
		}
	}

	switch {
	case len(users) > 0:
		finding := p.finding(Block,
			fmt.Sprintf("%s would remove custom resource definitions in use by %s", p.label(), packageList(slices.Compact(users))),
			"Kubernetes deletes every object of a kind with its definition. Helm can then neither upgrade nor uninstall the releases that had them.",
			p.dependentsHints()...)
		finding.Effects = effects
		return []Finding{finding}
	case len(unread) > 0:
		return []Finding{p.finding(Block,
			fmt.Sprintf("%s may remove custom resource definitions that are in use: %s", p.label(), unread[0]),
			"Without that there is no telling whether another package has objects that would go with them.",
			Hint{Text: "make that readable from here, then plan again"})}
	}
	return nil
}

func kindList(kinds []values.Kind) string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.String()
	}
	return strings.Join(names, ", ")
}
