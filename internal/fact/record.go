package fact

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

// A Record is what Zarf wrote down about a deployed package. It decodes from the JSON in the Secret.
type Record struct {
	Secret     string `json:"-"` // the name of the Secret that held it
	Unreadable string `json:"-"` // why it could not be decoded, fit to be shown

	Name              string `json:"name"`
	NamespaceOverride string `json:"namespaceOverride,omitempty"`
	Connectivity      string `json:"packageConnectivity"`
	// Data is the package's definition, with only the components that were selected.
	Data v1alpha1.ZarfPackage `json:"data"`
	// DeployedComponents are those that the last deployment reached.
	DeployedComponents []DeployedComponent `json:"deployedComponents"`
}

// A DeployedComponent is one component in a record.
type DeployedComponent struct {
	Name            string    `json:"name"`
	Status          string    `json:"status"` // such as "Failed". Older versions of Zarf wrote none
	InstalledCharts []Release `json:"installedCharts"`
	// Generation is 1 if the package had no record when this component's deployment began, or the component needs no cluster.
	Generation int `json:"observedGeneration"`
}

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
		return r.holdsAnother()
	case r.Data.Metadata.Name != r.Name:
		return fmt.Sprintf("Secret %s has name %q but data.metadata.name %q", r.Secret, r.Name, r.Data.Metadata.Name)
	}
	return ""
}

// FlawAs is Flaw for the record in the Secret that id names. A nil record has no flaw.
func (r *Record) FlawAs(id ID) string {
	switch {
	case r == nil:
		return ""
	case r.Flaw() == "" && r.ID() != id:
		return r.holdsAnother() // the two identities have the same Secret
	}
	return r.Flaw()
}

func (r *Record) holdsAnother() string {
	return fmt.Sprintf("Secret %s holds the record of %q", r.Secret, r.ID())
}

// Connected reports whether the package's pods pull their images from where they are published.
func (r *Record) Connected() bool { return r.Data.Metadata.YOLO || r.Connectivity == "connected" }

// Unfinished returns the deployed components that failed, or are still being deployed.
func (r *Record) Unfinished() []DeployedComponent {
	return slices.DeleteFunc(slices.Clone(r.DeployedComponents), func(c DeployedComponent) bool {
		return c.Status == "" || c.Status == "Succeeded"
	})
}

// Unreached returns the components that the last deployment was to deploy, and never came to.
//
// If an onSuccess action fails, the record ends at a component that says Succeeded. It looks
// the same after its last components were removed by hand, so it takes such an action to count.
func (r *Record) Unreached() []v1alpha1.ZarfComponent {
	selected, reached := r.Data.Components, len(r.DeployedComponents)
	if len(r.Unfinished()) > 0 {
		return slices.DeleteFunc(slices.Clone(selected), func(c v1alpha1.ZarfComponent) bool { return r.Lists(c.Name) })
	}
	if reached == 0 || reached >= len(selected) {
		return nil
	}
	if last := selected[reached-1]; last.Name != r.DeployedComponents[reached-1].Name || len(last.Actions.OnDeploy.OnSuccess) == 0 {
		return nil
	}
	return selected[reached:]
}

// Finished reports whether the last deployment came to its end.
func (r *Record) Finished() bool { return len(r.Unfinished()) == 0 && len(r.Unreached()) == 0 }

// IsFirst reports whether the package had no record before its last deployment.
func (r *Record) IsFirst() bool {
	for _, deployed := range r.DeployedComponents {
		needsCluster := func(c v1alpha1.ZarfComponent) bool { return c.Name == deployed.Name && c.RequiresCluster() }
		if slices.ContainsFunc(r.Data.Components, needsCluster) {
			return deployed.Generation == 1
		}
	}
	return false
}

// Lists reports whether the last deployment reached a component.
func (r *Record) Lists(component string) bool {
	return slices.ContainsFunc(r.DeployedComponents, func(c DeployedComponent) bool { return c.Name == component })
}

// Releases returns the Helm releases that removing the package would uninstall.
func (r *Record) Releases() []Release {
	return r.ReleasesWhere(func(string) bool { return true })
}

// ReleasesOf returns the releases of one component.
func (r *Record) ReleasesOf(component string) []Release {
	return r.ReleasesWhere(func(name string) bool { return name == component })
}

// ReleasesWhere returns the releases of the components that are wanted, each once.
func (r *Record) ReleasesWhere(wanted func(component string) bool) []Release {
	var releases []Release
	for _, component := range r.DeployedComponents {
		for _, chart := range component.InstalledCharts {
			release := NewRelease(chart.Namespace, chart.Name)
			if chart.Name != "" && wanted(component.Name) && !slices.Contains(releases, release) {
				releases = append(releases, release)
			}
		}
	}
	return releases
}

// ListsNamelessRelease reports whether a component has an entry with no name among its releases.
// Zarf leaves one when a removal fails after the uninstall, and each later removal fails on it.
func (c DeployedComponent) ListsNamelessRelease() bool {
	return slices.ContainsFunc(c.InstalledCharts, func(chart Release) bool { return chart.Name == "" })
}

// Optional returns the names of the optional components that are deployed.
func (r *Record) Optional() []string {
	var names []string
	for _, deployed := range r.DeployedComponents {
		if IsOptional(&r.Data, deployed.Name) {
			names = append(names, deployed.Name)
		}
	}
	return names
}

// IsBuild reports whether a package is the build that the record is of. The checksum leaves
// out zarf.yaml, so the variables and constants of that file are compared as well.
func (r *Record) IsBuild(pkg *v1alpha1.ZarfPackage) bool {
	a, b := r.Data.Metadata, pkg.Metadata
	if a.Name != b.Name || a.Version != b.Version || a.AggregateChecksum != b.AggregateChecksum {
		return false
	}
	if r.Data.Kind == "" || pkg.Kind == "" {
		return true // a definition without a kind has been cut down to its names
	}
	sameDefault := func(a, b v1alpha1.InteractiveVariable) bool {
		return a.Name == b.Name && (a.Sensitive || a.Default == b.Default) // tf drops a record's sensitive defaults
	}
	sameValue := func(a, b v1alpha1.Constant) bool { return a.Name == b.Name && a.Value == b.Value }
	return slices.EqualFunc(r.Data.Variables, pkg.Variables, sameDefault) && slices.EqualFunc(r.Data.Constants, pkg.Constants, sameValue)
}
