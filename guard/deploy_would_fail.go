package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// A failure is one reason for which the provider or Zarf would stop a deployment.
type failure struct {
	reason string
	hints  []Hint
}

// deployWouldFail finds a deployment that is sure to fail during the apply.
func deployWouldFail(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if p.source.Package == nil || !f.current(p) || p.renames() {
			continue
		}
		failures := p.namespaceFailures()
		if !p.componentsUnknown() {
			failures = slices.Concat(failures, p.selectionFailures(), p.removalFailures())
		}
		for _, reason := range p.rendering.Failures {
			failures = append(failures, failure{reason: reason})
		}
		for _, failure := range failures {
			findings = append(findings, p.finding(Block,
				fmt.Sprintf("the deployment of %s would fail: %s", p.label(), failure.reason), p.failureDetail(), failure.hints...))
		}
	}
	return findings
}

func (p *instance) failureDetail() string {
	switch {
	case p.removes():
		return "The provider finds that out only after it has uninstalled the running package."
	case len(p.uninstalled()) > 0:
		return fmt.Sprintf("The provider finds that out only after it has uninstalled %s.", releaseList(p.uninstalled()))
	}
	return "The provider finds that out only in the middle of the apply."
}

// overrideRefusal says why Zarf refuses to deploy the chosen components under a namespace override, or is empty.
func overrideRefusal(pkg *v1alpha1.ZarfPackage, asked []string) string {
	namespaces := namespacesOf(chosen(pkg, asked))
	switch {
	case !pkg.AllowsNamespaceOverride():
		return "the package allows no namespace override"
	case pkg.Kind == v1alpha1.ZarfInitConfig:
		return "an init package takes no namespace override"
	case len(namespaces) > 1:
		return "Zarf overrides only a single namespace, and the selected components have " + few(namespaces)
	}
	return ""
}

// namespacesOf returns the distinct namespaces of charts and manifests. To Zarf, none is not the same as "default".
func namespacesOf(components []v1alpha1.ZarfComponent) []string {
	var namespaces []string
	for _, c := range components {
		for _, chart := range c.Charts {
			namespaces = append(namespaces, cmp.Or(chart.Namespace, "(none)"))
		}
		for _, manifest := range c.Manifests {
			namespaces = append(namespaces, cmp.Or(manifest.Namespace, "(none)"))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(namespaces)))
}

func (p *instance) namespaceFailures() []failure {
	refusal := overrideRefusal(p.source.Package, p.asked())
	if p.after.text("namespace") == "" || refusal == "" {
		return nil
	}
	hint := Hint{Text: "take namespace out of the resource"}
	if p.managed() && p.id().Namespace != "" {
		hint.Text = "keep to a source and components that take the override: without namespace, the package is uninstalled and deployed elsewhere"
	}
	return []failure{{refusal, []Hint{hint}}}
}

func (p *instance) selectionFailures() []failure {
	pkg, listed := p.source.Package, p.after.names("optional_components")
	var failures []failure
	for _, name := range p.asked() {
		switch {
		case !hasComponent(pkg.Components, name):
			failures = append(failures, failure{"the package has no component " + name, nearestHint(name, componentNames(pkg.Components))})
		case slices.Contains(listed, name) && !isOptional(pkg, name):
			failures = append(failures, failure{"component " + name + " is required, not optional", []Hint{{Text: "take it out of optional_components"}}})
		case slices.Contains(listed, name) && !hasComponent(p.components, name):
			failures = append(failures, failure{"component " + name + " is for another operating system", []Hint{{Text: "take it out of optional_components"}}})
		}
	}
	if len(failures) > 0 {
		return failures
	}
	// Zarf adds the defaults, and the engine refuses a result that differs from the plan.
	unlisted := slices.DeleteFunc(componentNames(p.components), func(name string) bool { return !isOptional(pkg, name) || slices.Contains(listed, name) })
	if len(listed) > 0 && len(unlisted) > 0 {
		failures = append(failures, failure{
			fmt.Sprintf("Zarf would also deploy its default %s, which optional_components leaves out", few(unlisted)),
			[]Hint{p.keepComponents("a default comes along with any optional component, so list it too:", unlisted)},
		})
	}
	return append(failures, groupFailures(pkg, p.asked())...)
}

// groupFailures finds the groups of which Zarf cannot take exactly one component.
func groupFailures(pkg *v1alpha1.ZarfPackage, asked []string) []failure {
	if !slices.ContainsFunc(asked, func(name string) bool { return isOptional(pkg, name) }) {
		return nil // the provider then does not ask Zarf to choose
	}
	var groups []string
	members := map[string][]string{}
	for _, c := range pkg.Components {
		if group := c.DeprecatedGroup; group != "" {
			groups = append(groups, group)
			members[group] = append(members[group], c.Name)
		}
	}
	var failures []failure
	deployed := chosen(pkg, asked)
	for _, group := range slices.Compact(slices.Sorted(slices.Values(groups))) {
		taken := slices.DeleteFunc(slices.Clone(members[group]), func(name string) bool { return !hasComponent(deployed, name) })
		if len(members[group]) > 1 && len(taken) != 1 {
			failures = append(failures, failure{reason: fmt.Sprintf("group %s needs exactly one of %s", group, few(members[group]))})
		}
	}
	return failures
}

// removalFailures finds an update whose dropped components are all missing from
// the new source, where the provider looks them up. Zarf refuses to remove nothing.
func (p *instance) removalFailures() []failure {
	if p.fate != updated || len(p.removed()) > 0 {
		return nil
	}
	missing := slices.DeleteFunc(p.droppedNames(), func(name string) bool {
		return hasComponent(p.source.Package.Components, name) && !isOptional(p.source.Package, name) // the provider keeps a required one
	})
	if len(missing) == 0 {
		return nil
	}
	return []failure{{
		fmt.Sprintf("the provider removes %s by the new source's definition, which has none", strings.Join(missing, ", ")),
		[]Hint{dropFirst(missing)},
	}}
}

func componentNames(components []v1alpha1.ZarfComponent) []string {
	names := make([]string, len(components))
	for i, c := range components {
		names[i] = c.Name
	}
	return names
}
