package forecast

import (
	"github.com/tapguard/tapguard/internal/verdict"
)

// Build returns the build that p's source holds. The source must have been read.
func (p *Package) Build() verdict.Build {
	metadata := p.Source.Package.Metadata
	return verdict.Build{Name: metadata.Name, Version: metadata.Version, Checksum: metadata.AggregateChecksum, Definition: p.Source.Definition}
}

// SourceChanged reports whether p's source holds another build than when the plan was stamped.
func (f *Forecast) SourceChanged(p *Package) bool {
	planned, stamped := f.Stamp.Sources[p.Address]
	if !stamped || p.Source.Package == nil {
		return false
	}
	now := p.Build()
	if planned.Definition == "" {
		now.Definition = "" // the stamp is from a release that did not record it
	}
	return planned != now
}

// NewStamp returns what this check saw. Where it could not look, it keeps what an earlier one saw.
func (f *Forecast) NewStamp() verdict.Stamp {
	stamp := verdict.Stamp{ClusterUID: f.Stamp.ClusterUID, Sources: map[string]verdict.Build{}, Rules: f.Stamp.Rules}
	if stamp.ClusterUID == "" && f.UsesCluster() {
		stamp.ClusterUID = f.Cluster.UID
	}
	if stamp.Rules == nil {
		stamp.Rules = verdict.Digests(f.Rules)
	}
	for _, p := range f.Packages {
		planned, stamped := f.Stamp.Sources[p.Address]
		switch {
		case p.Source.Package != nil && !f.SourceChanged(p):
			stamp.Sources[p.Address] = p.Build()
		case stamped:
			stamp.Sources[p.Address] = planned
		}
	}
	return stamp
}
