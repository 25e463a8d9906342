package guard

import "slices"

// A Stamp is what a plan was checked against. It holds no secret, and survives as JSON.
type Stamp struct {
	ClusterUID string           `json:"cluster_uid,omitempty"`
	Sources    map[string]Build `json:"sources,omitempty"` // by resource address

	// Rules are the digests of the rules that the plan was made with. It is nil
	// if they were not recorded, and empty if there were none.
	Rules []string `json:"rules,omitzero"`
}

// A Build tells one build of a package from another.
type Build struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	Checksum   string `json:"aggregate_checksum"`   // covers every file but zarf.yaml
	Definition string `json:"definition,omitempty"` // see Source.Definition; empty if it was not recorded
}

func buildOf(s Source) Build {
	metadata := s.Package.Metadata
	return Build{Name: metadata.Name, Version: metadata.Version, Checksum: metadata.AggregateChecksum, Definition: s.Definition}
}

// Digests returns the rules as a [Stamp] lists them. It is nil only if rules is.
func Digests(rules []Rule) []string {
	if rules == nil {
		return nil
	}
	digests := make([]string, len(rules))
	for i, rule := range rules {
		digests[i] = rule.Digest
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

// stamp returns what this check saw, and keeps what an earlier one saw where this one could not look.
func (f *facts) stamp() Stamp {
	stamp := Stamp{ClusterUID: f.Stamp.ClusterUID, Sources: map[string]Build{}, Rules: f.Stamp.Rules}
	if stamp.ClusterUID == "" && f.usesCluster() {
		stamp.ClusterUID = f.Cluster.UID
	}
	if stamp.Rules == nil {
		stamp.Rules = Digests(f.Rules)
	}
	for _, p := range f.packages {
		build, stamped := f.Stamp.Sources[p.address]
		// An earlier stamp may lack the definition. The rest is equal, or source-changed refuses the plan.
		if p.source.Package != nil && (!stamped || build.sameAs(buildOf(p.source))) {
			build, stamped = buildOf(p.source), true
		}
		if stamped {
			stamp.Sources[p.address] = build
		}
	}
	return stamp
}

// sameAs reports whether a planned build is the one that a source holds now, as far as its stamp tells.
func (b Build) sameAs(now Build) bool {
	if b.Definition == "" {
		now.Definition = ""
	}
	return b == now
}
