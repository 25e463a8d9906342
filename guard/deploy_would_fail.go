package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A failure is one reason for which the provider or Zarf would stop a deployment.
type failure struct {
	reason string
	hints  []Hint
}

// deployWouldFail finds a deployment that is sure to fail during the apply.
func deployWouldFail(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if p.Source.Package == nil || !f.IsJudged(p) || p.Renames() {
			continue
		}
		failures := namespaceFailures(p)
		if !p.ComponentsUnknown() {
			failures = slices.Concat(failures, selectionFailures(p), removalFailures(p))
		}
		for _, reason := range p.Failures {
			failures = append(failures, failure{reason: reason})
		}
		for _, failure := range failures {
			findings = append(findings, about(p, Block,
				fmt.Sprintf("the deployment of %s would fail: %s", p.Label(), failure.reason), failureDetail(p), failure.hints...))
		}
	}
	return slices.Concat(findings, namelessReleases(f), releaseFailures(f))
}

func failureDetail(p *forecast.Package) string {
	switch {
	case p.Removes():
		return "The provider finds that out only after it has uninstalled the running package."
	case len(p.Uninstalled()) > 0:
		return fmt.Sprintf("The provider finds that out only after it has uninstalled %s.", verdict.ReleaseList(p.Uninstalled()))
	}
	return "The provider finds that out only in the middle of the apply."
}

// overrideRefusal says why Zarf refuses to deploy the chosen components under a namespace override, or is empty.
func overrideRefusal(pkg *v1alpha1.ZarfPackage, asked []string) string {
	namespaces := namespacesOf(fact.Selects(pkg, asked))
	switch {
	case !pkg.AllowsNamespaceOverride():
		return "the package allows no namespace override"
	case pkg.Kind == v1alpha1.ZarfInitConfig:
		return "an init package takes no namespace override"
	case len(namespaces) > 1:
		return "Zarf overrides only a single namespace, and the selected components have " + verdict.Few(namespaces)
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

func namespaceFailures(p *forecast.Package) []failure {
	refusal := overrideRefusal(p.Source.Package, p.After.Asked())
	if p.After.Namespace.Value == "" || refusal == "" {
		return nil
	}
	hint := Hint{Text: "take namespace out of the resource"}
	if p.Managed() && p.ID().Namespace != "" {
		hint.Text = "keep to a source and components that take the override: without namespace, the package is uninstalled and deployed elsewhere"
	}
	return []failure{{refusal, []Hint{hint}}}
}

func selectionFailures(p *forecast.Package) []failure {
	pkg, listed := p.Source.Package, p.After.Optional.Values
	var failures []failure
	for _, name := range p.After.Asked() {
		switch {
		case !fact.HasComponent(pkg.Components, name):
			failures = append(failures, failure{"the package has no component " + name, nearestHint(name, fact.ComponentNames(pkg.Components))})
		case slices.Contains(listed, name) && !fact.IsOptional(pkg, name):
			failures = append(failures, failure{"component " + name + " is required, not optional", []Hint{{Text: "take it out of optional_components"}}})
		case slices.Contains(listed, name) && !fact.HasComponent(p.Components, name):
			failures = append(failures, failure{"component " + name + " is for another operating system", []Hint{{Text: "take it out of optional_components"}}})
		}
	}
	if len(failures) > 0 {
		return failures
	}
	// Zarf adds the defaults, and the engine refuses a result that differs from the plan.
	unlisted := slices.DeleteFunc(fact.ComponentNames(p.Components), func(name string) bool { return !fact.IsOptional(pkg, name) || slices.Contains(listed, name) })
	if len(listed) > 0 && len(unlisted) > 0 {
		failures = append(failures, failure{
			fmt.Sprintf("Zarf would also deploy its default %s, which optional_components leaves out", verdict.Few(unlisted)),
			[]Hint{keepComponents(p, "a default comes along with any optional component, so list it too:", unlisted)},
		})
	}
	return append(failures, groupFailures(pkg, p.After.Asked())...)
}

// groupFailures finds the groups of which Zarf cannot take exactly one component.
func groupFailures(pkg *v1alpha1.ZarfPackage, asked []string) []failure {
	if !slices.ContainsFunc(asked, func(name string) bool { return fact.IsOptional(pkg, name) }) {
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
	deployed := fact.Selects(pkg, asked)
	for _, group := range slices.Compact(slices.Sorted(slices.Values(groups))) {
		taken := slices.DeleteFunc(slices.Clone(members[group]), func(name string) bool { return !fact.HasComponent(deployed, name) })
		if len(members[group]) > 1 && len(taken) != 1 {
			failures = append(failures, failure{reason: fmt.Sprintf("group %s needs exactly one of %s", group, verdict.Few(members[group]))})
		}
	}
	return failures
}

// removalFailures finds an update whose dropped components are all missing from
// the new source, where the provider looks them up. Zarf refuses to remove nothing.
func removalFailures(p *forecast.Package) []failure {
	if p.Fate != change.Updated || len(p.RemovedComponents()) > 0 {
		return nil
	}
	missing := slices.DeleteFunc(p.Dropped(), func(name string) bool {
		return fact.HasComponent(p.Source.Package.Components, name) && !fact.IsOptional(p.Source.Package, name) // the provider keeps a required one
	})
	if len(missing) == 0 {
		return nil
	}
	names := strings.Join(missing, ", ")
	return []failure{{
		fmt.Sprintf("the provider removes %s by the new source's definition, which has none", names),
		[]Hint{{Text: fmt.Sprintf("the new source lacks %s: with the deployed version as the source, apply once without that, then change the source", names)}},
	}}
}
