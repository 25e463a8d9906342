package forecast

import (
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
)

// readsV1beta1 reports whether the provider goes by a source's v1beta1 definition.
func (f *Forecast) readsV1beta1(source fact.Source) bool {
	return !f.Provider.ReadsOnlyV1alpha1 && source.Package != nil && source.Files != nil && source.Files.V1beta1 != nil
}

// asProviderReads takes the versions off the charts of a v1beta1 package, whose files are
// named after the chart alone: web.tgz and web-0, where v1alpha1 has web-1.0.0.tgz and web-1.0.0-0.
func (f *Forecast) asProviderReads(source fact.Source) fact.Source {
	if !f.readsV1beta1(source) {
		return source
	}
	pkg := *source.Package
	pkg.Components = slices.Clone(pkg.Components)
	for i := range pkg.Components {
		charts := slices.Clone(pkg.Components[i].Charts)
		for j := range charts {
			charts[j].Version = ""
		}
		pkg.Components[i].Charts = charts
	}
	source.Package = &pkg
	return source
}
