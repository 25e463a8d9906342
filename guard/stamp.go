package guard

import "github.com/zarf-dev/zarf/src/api/v1alpha1"

// A Stamp is what a plan was checked against. It holds no secret, and survives as JSON.
type Stamp struct {
	ClusterUID string           `json:"cluster_uid,omitempty"`
	Sources    map[string]Build `json:"sources,omitempty"` // by resource address
}

// A Build tells one build of a package from another.
type Build struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Checksum string `json:"aggregate_checksum"`
}

func buildOf(pkg *v1alpha1.ZarfPackage) Build {
	return Build{pkg.Metadata.Name, pkg.Metadata.Version, pkg.Metadata.AggregateChecksum}
}

// stamp returns what this check saw, and keeps what an earlier one saw where this one could not look.
func (f *facts) stamp() Stamp {
	stamp := Stamp{ClusterUID: f.Stamp.ClusterUID, Sources: map[string]Build{}}
	if stamp.ClusterUID == "" && f.usesCluster() {
		stamp.ClusterUID = f.Cluster.UID
	}
	for _, p := range f.packages {
		if build, ok := f.Stamp.Sources[p.address]; ok {
			stamp.Sources[p.address] = build
		} else if p.source.Package != nil {
			stamp.Sources[p.address] = buildOf(p.source.Package)
		}
	}
	return stamp
}
