package guard

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"runtime"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/guard/internal/values"
)

// A Release is a Helm release.
type Release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"chartName"`
}

// String returns "namespace/name".
func (r Release) String() string { return r.Namespace + "/" + r.Name }

func newRelease(namespace, name string) Release {
	return Release{cmp.Or(namespace, "default"), name}
}

// A claim is a release that a deployment will install.
type claim struct {
	Release
	// manifest is "COMPONENT-MANIFEST" for raw manifests, and empty for a chart.
	manifest  string
	component string
	chartFile string // where the package has the chart
}

// under returns the release that holds the same objects when the package is
// deployed by another name. Only raw manifests' releases depend on the name.
func (c claim) under(packageName string) Release {
	if c.manifest == "" {
		return c.Release
	}
	sum := sha1.Sum([]byte("raw-" + packageName + "-" + c.manifest))
	return Release{c.Namespace, fmt.Sprintf("zarf-%x", sum)}
}

// claimsOf returns the releases that deploying the components as id installs.
func claimsOf(components []v1alpha1.ZarfComponent, id ID) []claim {
	var claims []claim
	for _, component := range components {
		for _, chart := range component.Charts {
			release := newRelease(cmp.Or(id.Namespace, chart.Namespace), cmp.Or(chart.ReleaseName, chart.Name))
			claims = append(claims, claim{Release: release, component: component.Name, chartFile: values.ChartFile(component.Name, chart)})
		}
		for _, manifest := range component.Manifests {
			c := claim{Release: newRelease(cmp.Or(id.Namespace, manifest.Namespace), ""), manifest: component.Name + "-" + manifest.Name, component: component.Name}
			c.Release = c.under(id.Name)
			claims = append(claims, c)
		}
	}
	return claims
}

// selected returns the components that the provider deploys when the given ones are asked for.
func selected(pkg *v1alpha1.ZarfPackage, asked []string) []v1alpha1.ZarfComponent {
	return slices.DeleteFunc(chosen(pkg, asked), func(c v1alpha1.ZarfComponent) bool { return !runsHere(c) })
}

func runsHere(c v1alpha1.ZarfComponent) bool {
	return c.Only.LocalOS == "" || c.Only.LocalOS == runtime.GOOS
}

// chosen is selected, before the components for other operating systems are left out.
//
// With no optional one asked for, the provider takes the required ones alone. Otherwise
// Zarf chooses, and adds the first default of each group that has no other choice.
func chosen(pkg *v1alpha1.ZarfPackage, asked []string) []v1alpha1.ZarfComponent {
	group := func(c v1alpha1.ZarfComponent) string { return cmp.Or(c.DeprecatedGroup, c.Name) }
	wanted := func(c v1alpha1.ZarfComponent) bool { return c.IsRequired() || slices.Contains(asked, c.Name) }
	defaults := slices.ContainsFunc(asked, func(name string) bool { return isOptional(pkg, name) })

	settled := map[string]bool{}
	for _, c := range pkg.Components {
		if wanted(c) {
			settled[group(c)] = true
		}
	}
	var components []v1alpha1.ZarfComponent
	for _, c := range pkg.Components {
		if wanted(c) || defaults && c.Default && !settled[group(c)] {
			settled[group(c)] = true
			components = append(components, c)
		}
	}
	return components
}

func isOptional(pkg *v1alpha1.ZarfPackage, name string) bool {
	return slices.ContainsFunc(pkg.Components, func(c v1alpha1.ZarfComponent) bool { return c.Name == name && !c.IsRequired() })
}

func hasComponent(components []v1alpha1.ZarfComponent, name string) bool {
	return slices.ContainsFunc(components, func(c v1alpha1.ZarfComponent) bool { return c.Name == name })
}
