package fact

import "github.com/tapguard/tapguard/internal/manifest"

// A RenderJob is one release to render, as Zarf and Helm will.
type RenderJob struct {
	Chart []byte    // the chart's archive; nil for raw manifests
	Raw   []RawFile // the raw manifests, with their variables and Zarf's templates filled in
	// RawChart is the name of the chart that Zarf makes of the raw manifests.
	RawChart string

	Release    Release
	Revision   int            // the one that the deployment makes. Any but the first is an upgrade
	Values     map[string]any // an upgrade that is given none keeps those of the revision in force, so pass those
	SkipSchema bool
	API        API

	// The rest is for Zarf's post-renderer.
	Markers           map[string]Marker // by their whole text, such as "###ZARF_VAR_DOMAIN###"
	Package           string
	NamespaceOverride string
	IgnoreAgent       bool // pods get the label that keeps Zarf's agent away
}

// A RawFile is one file of raw manifests.
type RawFile struct {
	Name string // as the package stores it, such as "web-0.yaml"
	Text string
}

// A Lookup answers Helm's lookup function. It is called with a kind that the job's API serves.
type Lookup func(Ref) Found

// A Rendering is the result of a [RenderJob].
type Rendering struct {
	Output
	// Again is set if the output depends on a function whose result is random or depends on the time. It is
	// the output with another result for each such call, so the fields that differ are the generated ones.
	Again *Output

	CRDs     []manifest.Object // those in the crds/ directories of the chart and its enabled subcharts
	Defaults map[string]any    // the values that the templates see, with the charts' defaults under the job's
	Markers  []string          // every marker that the rendered text held, set or not
	// StoredSize is about how many bytes the release takes in its Secret, if that may be near Kubernetes' limit. Otherwise it is 0.
	StoredSize int
	// UncheckedSchemas are the charts, such as "web/charts/db", whose schema refers to a URL or a file. Helm
	// reads that and tf does not, so the values were not held to these schemas.
	UncheckedSchemas []string

	Failure Failure // why Zarf or Helm would stop
	Problem string  // why tf cannot tell, such as a limit that was passed or a lookup that failed
	// Forbidden says that the Problem is a lookup that the credentials may not make.
	Forbidden bool
}

// Output is what a chart's templates give, after Zarf's post-renderer.
type Output struct {
	Objects    []manifest.Object // those of the release's manifest, in the order in which Helm applies them
	Hooks      []manifest.Object // for every event, tests included
	Namespaces []manifest.Object // those that Zarf takes out of the manifest, and creates if they are missing
}

// A Failure is why Zarf or Helm would stop a deployment. The zero value is none.
type Failure struct {
	Summary string // names the template, its line and the sort of fault. It can quote a key, but no value
	Message string // Helm's own words, which can quote values
}
