package guard

import (
	"cmp"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// A LiveRelease is what Helm has stored of a release. The zero value is a release that does not exist.
type LiveRelease struct {
	Revision int
	Status   string         // of the last revision, such as "deployed" or "pending-upgrade"
	Values   map[string]any // what the revision in force was given, as JSON decodes it
	Manifest string         // what that revision rendered

	Problem   string // why it could not be read, fit to be shown
	Forbidden bool   // the Problem is that the credentials may not read it
}

func (l LiveRelease) exists() bool { return l.Problem == "" && l.Revision > 0 }

func (l LiveRelease) absent() bool { return l.Problem == "" && l.Revision == 0 }

// live returns what is known of a release.
func (f *facts) live(release Release) LiveRelease {
	l, read := f.Releases[release]
	if !read || f.records == nil {
		return LiveRelease{Problem: "it was not looked at"}
	}
	return l
}

// readsReleases reports whether the caller reads Helm's releases, and could.
func (f *facts) readsReleases() bool { return f.Releases != nil && f.records != nil }

// excused reports whether a release may go unchecked: a plan's credentials need not reach Helm's Secrets.
func (f *facts) excused(l LiveRelease) bool { return l.Forbidden && !f.Applying }

// FurtherReads is what has to be read once the cluster's records and the sources are known.
type FurtherReads struct {
	Releases   []Release           // these go into Input.Releases
	Components map[*Files][]string // the components to add to each source's Files
}

// NeedsFurther says what else to read, given all that in holds. One answer can
// lead to another, so ask until it names nothing. A caller that leaves
// Input.Releases and each Source.Files nil gets no finding that rests on them.
func NeedsFurther(in Input) FurtherReads {
	f := gather(in)
	var reads FurtherReads
	if f.records != nil {
		reads.Releases = slices.DeleteFunc(f.wantedReleases(), func(release Release) bool {
			_, read := in.Releases[release]
			return read
		})
	}
	// Which files matter depends on which releases exist.
	if len(reads.Releases) == 0 {
		reads.Components = f.wantedComponents()
	}
	return reads
}

func (f *facts) wantedReleases() []Release {
	var wanted []Release
	for _, p := range f.packages {
		if !f.current(p) {
			continue
		}
		for _, o := range p.outcomes {
			if o.action == Orphan || o.deploys() && f.meets(p) {
				wanted = append(wanted, o.Release)
			}
		}
		wanted = append(wanted, f.releasesOfDependents(p)...)
		if f.watches(p) {
			wanted = append(wanted, p.record.Releases()...)
		}
	}
	slices.SortFunc(wanted, func(a, b Release) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(wanted)
}

func (f *facts) wantedComponents() map[*Files][]string {
	wanted := map[*Files][]string{}
	want := func(files *Files, components []v1alpha1.ZarfComponent) {
		if names := files.unread(components); len(names) > 0 {
			wanted[files] = slices.Compact(slices.Sorted(slices.Values(append(wanted[files], names...))))
		}
	}
	for _, p := range f.packages {
		if !f.current(p) {
			continue
		}
		if f.watches(p) {
			want(p.deployed.Files, f.withValues(selected(p.deployed.Package, p.before.asked()), p.id()))
		}
		if p.source.Package == nil || p.source.Files == nil {
			continue
		}
		id, _ := p.target()
		want(p.source.Files, f.withValues(p.components, id))
		if len(p.undeclaredVariables()) > 0 {
			want(p.source.Files, p.source.Package.Components)
		}
	}
	return wanted
}

// withValues returns the components that have a values file, or a live release that their text could change.
func (f *facts) withValues(components []v1alpha1.ZarfComponent, id ID) []v1alpha1.ZarfComponent {
	hasFile := func(chart v1alpha1.ZarfChart) bool { return len(chart.ValuesFiles)+len(chart.TemplatedValuesFiles) > 0 }
	isLive := func(c claim) bool { return f.live(c.Release).exists() }
	return slices.DeleteFunc(slices.Clone(components), func(c v1alpha1.ZarfComponent) bool {
		return !slices.ContainsFunc(c.Charts, hasFile) && !slices.ContainsFunc(claimsOf([]v1alpha1.ZarfComponent{c}, id), isLive)
	})
}
