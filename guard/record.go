package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// An ID is a deployed package's identity: its name and its namespace override, if any.
type ID struct {
	Namespace, Name string
}

// ParseID reads "name" or "namespace:name", as the provider does.
func ParseID(s string) (ID, bool) {
	namespace, name, found := strings.Cut(strings.TrimSpace(s), ":")
	if !found {
		namespace, name = "", namespace
	}
	return ID{namespace, name}, name != "" && !strings.Contains(name, ":")
}

// String returns the form that an import takes.
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Name
	}
	return id.Namespace + ":" + id.Name
}

// Secret returns the name of the Secret in which Zarf records the package.
// Two identities can have the same one.
func (id ID) Secret() string {
	if id.Namespace == "" {
		return "zarf-package-" + id.Name
	}
	return "zarf-package-" + id.Name + "-override-" + id.Namespace
}

// Cluster is what could be read of the cluster. The zero value is an unreachable one.
type Cluster struct {
	UID        string   // of namespace kube-system
	Records    []Record // all of them, or at least those that Needs names
	Reached    bool     // a needed record that is not in Records does not exist
	Restricted bool     // it was reached, but the UID or the full list of records was withheld
	Problem    string   // why it is restricted or was not reached, fit to be shown
	Listed     bool     // if restricted, the list was not withheld
	Outage     Outage   // if it was not reached

	// HelmElsewhere says, fit to be shown, why Helm may act on another cluster than this one. It is empty if it will not.
	HelmElsewhere string
}

// An Outage is the way in which a cluster was not reached.
type Outage int

// Only Unnamed and Vacant can mean that the cluster is yet to be created.
const (
	Failed  Outage = iota // it may well be there, and the read failed
	Unnamed               // the kubeconfig names no server
	Vacant                // nothing listens at the server's address
)

// A Record is what Zarf wrote down about a deployed package. It decodes from the JSON in the Secret.
type Record struct {
	Secret     string `json:"-"` // the name of the Secret that held it
	Unreadable string `json:"-"` // why it could not be decoded, fit to be shown

	Name               string               `json:"name"`
	NamespaceOverride  string               `json:"namespaceOverride,omitempty"`
	Data               v1alpha1.ZarfPackage `json:"data"`
	DeployedComponents []struct {
		Name            string    `json:"name"`
		InstalledCharts []Release `json:"installedCharts"`
	} `json:"deployedComponents"`

	// These do not decode from the JSON by themselves.
	Unfinished []ComponentStatus `json:"-"` // the deployed components whose status is not Succeeded
	Connected  bool              `json:"-"` // its packageConnectivity is "connected"
}

// A ComponentStatus is how far a component's deployment came, in Zarf's word for it, such as "Failed".
type ComponentStatus struct{ Name, Status string }

// ID returns the identity that the record claims.
func (r *Record) ID() ID { return ID{r.NamespaceOverride, r.Name} }

// Flaw says why the record cannot be trusted. It is empty if the record is
// readable and all of its names agree.
func (r *Record) Flaw() string {
	switch {
	case r.Unreadable != "":
		return fmt.Sprintf("Secret %s cannot be read: %s", r.Secret, r.Unreadable)
	case r.Name == "":
		return fmt.Sprintf("Secret %s names no package", r.Secret)
	case r.ID().Secret() != r.Secret:
		return r.holds()
	case r.Data.Metadata.Name != r.Name:
		return fmt.Sprintf("Secret %s has name %q but data.metadata.name %q", r.Secret, r.Name, r.Data.Metadata.Name)
	}
	return ""
}

func (r *Record) holds() string {
	return fmt.Sprintf("Secret %s holds the record of %q", r.Secret, r.ID())
}

// Releases returns the Helm releases that removing the package would uninstall.
func (r *Record) Releases() []Release {
	return r.releasesOf(func(string) bool { return true })
}

func (r *Record) releasesOf(wanted func(component string) bool) []Release {
	var releases []Release
	for _, component := range r.DeployedComponents {
		for _, chart := range component.InstalledCharts {
			if release := newRelease(chart.Namespace, chart.Name); wanted(component.Name) && !slices.Contains(releases, release) {
				releases = append(releases, release)
			}
		}
	}
	return releases
}

// Optional returns the names of the optional components that are deployed.
func (r *Record) Optional() []string {
	var names []string
	for _, deployed := range r.DeployedComponents {
		if isOptional(&r.Data, deployed.Name) {
			names = append(names, deployed.Name)
		}
	}
	return names
}
