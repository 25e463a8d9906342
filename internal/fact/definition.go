package fact

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// Deploys returns the components that the provider deploys from this machine when the given ones are asked for.
func Deploys(pkg *v1alpha1.ZarfPackage, asked []string) []v1alpha1.ZarfComponent {
	return slices.DeleteFunc(Selects(pkg, asked), func(c v1alpha1.ZarfComponent) bool { return !RunsHere(c) })
}

// RunsHere reports whether a component is for this machine's operating system.
func RunsHere(c v1alpha1.ZarfComponent) bool {
	return c.Only.LocalOS == "" || c.Only.LocalOS == runtime.GOOS
}

// Selects returns the components that the provider selects, for any operating system.
//
// If no optional component is asked for, it takes only the required ones. Otherwise Zarf
// selects, and also takes the first default of each group from which nothing else is taken.
func Selects(pkg *v1alpha1.ZarfPackage, asked []string) []v1alpha1.ZarfComponent {
	group := func(c v1alpha1.ZarfComponent) string { return cmp.Or(c.DeprecatedGroup, c.Name) }
	wanted := func(c v1alpha1.ZarfComponent) bool { return c.IsRequired() || slices.Contains(asked, c.Name) }
	takesDefaults := slices.ContainsFunc(asked, func(name string) bool { return IsOptional(pkg, name) })

	taken := map[string]bool{}
	for _, c := range pkg.Components {
		if wanted(c) {
			taken[group(c)] = true
		}
	}
	var components []v1alpha1.ZarfComponent
	for _, c := range pkg.Components {
		if wanted(c) || takesDefaults && c.Default && !taken[group(c)] {
			taken[group(c)] = true
			components = append(components, c)
		}
	}
	return components
}

// IsOptional reports whether the package has an optional component of that name.
func IsOptional(pkg *v1alpha1.ZarfPackage, name string) bool {
	return slices.ContainsFunc(pkg.Components, func(c v1alpha1.ZarfComponent) bool { return c.Name == name && !c.IsRequired() })
}

// HasComponent reports whether one of the components has that name.
func HasComponent(components []v1alpha1.ZarfComponent, name string) bool {
	return slices.ContainsFunc(components, func(c v1alpha1.ZarfComponent) bool { return c.Name == name })
}

// ComponentNames returns the name of each component.
func ComponentNames(components []v1alpha1.ZarfComponent) []string {
	names := make([]string, len(components))
	for i, c := range components {
		names[i] = c.Name
	}
	return names
}

// Declares reports whether the definition names a variable, for the package or for a chart.
func Declares(pkg *v1alpha1.ZarfPackage, variable string) bool {
	return slices.ContainsFunc(DeclaredVariables(pkg), func(name string) bool { return strings.EqualFold(name, variable) })
}

// DeclaredVariables returns the names of the variables of the package and of its charts.
func DeclaredVariables(pkg *v1alpha1.ZarfPackage) []string {
	var names []string
	for _, v := range pkg.Variables {
		names = append(names, v.Name)
	}
	for _, c := range pkg.Components {
		for _, chart := range c.Charts {
			for _, v := range chart.Variables {
				names = append(names, v.Name)
			}
		}
	}
	return names
}
