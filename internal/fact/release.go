package fact

import (
	"cmp"
	"crypto/sha1"
	"fmt"
)

// A Release is the name of a Helm release. It decodes from an entry of a record's installedCharts.
type Release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"chartName"`
}

// String returns "namespace/name".
func (r Release) String() string { return r.Namespace + "/" + r.Name }

// NewRelease returns the release that Helm makes of a name and a namespace, which may be empty.
func NewRelease(namespace, name string) Release {
	return Release{Namespace: cmp.Or(namespace, "default"), Name: name}
}

// CompareReleases orders releases by their names.
func CompareReleases(a, b Release) int { return cmp.Compare(a.String(), b.String()) }

// RawChartName returns the name of the chart that Zarf makes of a component's raw manifests.
func RawChartName(pkg, component, manifest string) string {
	return "raw-" + pkg + "-" + component + "-" + manifest
}

// RawReleaseName returns the name of the release in which Zarf deploys a component's raw manifests.
func RawReleaseName(pkg, component, manifest string) string {
	return fmt.Sprintf("zarf-%x", sha1.Sum([]byte(RawChartName(pkg, component, manifest))))
}

// A LiveRelease is what Helm has stored of a release. The zero value is a release that does not exist.
type LiveRelease struct {
	// These describe the last revision.
	Revision   int
	Status     string // such as "deployed" or "pending-upgrade"
	ServerSide bool   // it was applied server-side

	// These describe the revision in force: the last one that was deployed, or else the last one.
	Values   map[string]any // what it was given, as JSON decodes it
	Defaults map[string]any // its chart's own values
	Manifest string         // what it rendered
	Hooks    string         // its hooks, as one manifest
	Deployed bool           // some revision was deployed

	Problem   string
	Forbidden bool // the Problem is that the credentials may not read it
}

// Exists reports whether the release is known to be installed.
func (l LiveRelease) Exists() bool {
	return l.Problem == "" && l.Revision > 0 && l.Status != "uninstalled"
}

// Absent reports whether the release is known not to be installed.
func (l LiveRelease) Absent() bool { return l.Problem == "" && !l.Exists() }
