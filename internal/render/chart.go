package render

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
)

// A loadedChart is a chart as its archive has it, with the parts of it that have been parsed so far.
type loadedChart struct {
	chart *chart.Chart
	err   error // why Helm cannot load it

	crds    map[*common.File][]manifest.Object
	schemas map[string]schema // by their text
}

func loadChart(archive []byte) *loadedChart {
	c, err := loader.LoadArchive(bytes.NewReader(archive))
	return &loadedChart{chart: c, err: err, crds: map[*common.File][]manifest.Object{}, schemas: map[string]schema{}}
}

// rawChart returns the chart that Zarf makes of raw manifests. Each template is one quoted string, so no text in it is run.
func rawChart(name string, files []fact.RawFile) *loadedChart {
	c := &chart.Chart{Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: name, Version: "0.1.0"}}
	for _, file := range files {
		c.Templates = append(c.Templates, &common.File{Name: file.Name, Data: []byte("{{" + strconv.Quote(file.Text) + "}}")})
	}
	return &loadedChart{chart: c}
}

// copyChart copies the parts of a chart that Helm changes when it decides which subcharts are enabled.
func copyChart(c *chart.Chart) *chart.Chart {
	copied := *c
	copied.Metadata = new(*c.Metadata)
	copied.Metadata.Dependencies = slices.Clone(c.Metadata.Dependencies)
	for i, dependency := range c.Metadata.Dependencies {
		copied.Metadata.Dependencies[i] = new(*dependency)
	}

	var subcharts []*chart.Chart
	for _, sub := range c.Dependencies() {
		subcharts = append(subcharts, copyChart(sub))
	}
	// The loader gives them in a random order.
	slices.SortFunc(subcharts, func(a, b *chart.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	})
	copied.SetDependencies(subcharts...)
	return &copied
}

// crdsOf returns the objects in the crds/ directories of c, a copy of the chart.
// The error is about a file that an install would stop at. The other files' objects are returned with it.
func (l *loadedChart) crdsOf(c *chart.Chart) (crds []manifest.Object, err error) {
	for _, crd := range c.CRDObjects() {
		objects, parsed := l.crds[crd.File]
		if !parsed {
			objects, _ = manifest.Parse(string(crd.File.Data)) // invalid YAML gives no objects
			l.crds[crd.File] = objects
		}
		if len(objects) == 0 && err == nil {
			err = stop(nil, "%s is not valid YAML, or holds no object", crd.Filename)
		}
		crds = append(crds, objects...)
	}
	return crds, err
}
