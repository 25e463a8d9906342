package adopt

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
)

// What UDS CLI notes in the record of each package that it deploys.
const (
	bundleNameAnnotation    = "dev.uds.bundle.name"
	bundleVersionAnnotation = "dev.uds.bundle.version"
)

// warnOfMismatches names what is odd about a package that can still be adopted.
func (t *translator) warnOfMismatches(d *deployment) {
	if d.isOtherBuild() {
		t.changes = true
		t.warn("%s holds another build of %s than the one that is deployed, and the first apply deploys that", d.source, d.version())
	}
	if d.entry.Repository != "" && d.entry.Flavor != "" {
		t.note("%s is not carried over: UDS CLI ignores it for a repository, where ref names the flavor", d.entry.Field.Key("flavor"))
	}
	annotations, metadata := d.record.Data.Metadata.Annotations, t.Bundle.Metadata
	name, version := annotations[bundleNameAnnotation], annotations[bundleVersionAnnotation]
	if name != "" && metadata.Name != "" && (name != metadata.Name || version != metadata.Version) {
		t.warn("%s was deployed by bundle %s %s, and %s is %s %s", d.id, name, version, t.Bundle.Field, metadata.Name, metadata.Version)
	}
}

// listLeftovers names every field that went into no resource. whole is whether all packages were translated.
func (t *translator) listLeftovers(whole bool) {
	config := t.Settings.Config
	for _, ignored := range slices.Concat(t.Bundle.Ignored, config.Ignored) {
		t.note("%s is not carried over: %s", ignored.Field, ignored.Reason)
	}
	if !whole {
		return
	}

	for _, name := range slices.Sorted(maps.Keys(config.Variables)) {
		if !slices.ContainsFunc(t.Bundle.Packages, func(p bundle.Package) bool { return p.Name == name }) {
			t.note("%s is not carried over: the bundle has no such package", config.Field.Key("variables").Key(name))
		}
	}
	for _, where := range t.Settings.Shared() {
		if !t.used[where] {
			t.note(unused, where)
		}
	}
	for _, entry := range t.Settings.Set {
		name, _, _ := strings.Cut(entry, "=")
		if where := "-set " + name; !t.used[where] {
			t.warn(unused, where) // it was typed just now, so it may be misspelt
		}
	}
	t.warnOfUnlisted()
}

const unused = "%s is not carried over: no adopted package takes it from there"

// warnOfUnlisted names what an earlier version of the bundle left behind. UDS CLI removes nothing on its own.
func (t *translator) warnOfUnlisted() {
	for _, record := range t.Cluster.Records {
		name := record.Data.Metadata.Annotations[bundleNameAnnotation]
		listed := slices.ContainsFunc(t.Bundle.Packages, func(p bundle.Package) bool { return idOf(&p) == record.ID() })
		if name != "" && name == t.Bundle.Metadata.Name && !listed {
			t.warn("bundle %s also deployed %s, which %s does not list; tf guard inventory -import can take that over", name, record.ID(), t.Bundle.Field)
		}
	}
}
