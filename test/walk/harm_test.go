package walk

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tapguard/tapguard/test/bed/live"
)

// A view is what the cluster holds of one estate. Nothing here uses tf's own code.
type view []live.Entry

func viewOf(e *estate, all []live.Entry) view {
	return slices.DeleteFunc(slices.Clone(all), func(entry live.Entry) bool {
		o := entry.Object
		return o.GetKind() == "Namespace" || estateName.FindString(o.GetNamespace()+"/"+o.GetName()) != e.name
	})
}

// lacking returns the objects that another view does not have, in the same state.
func (v view) lacking(other view) view {
	return slices.DeleteFunc(slices.Clone(v), func(entry live.Entry) bool {
		return slices.ContainsFunc(other, func(o live.Entry) bool { return o.Object.GetResourceVersion() == entry.Object.GetResourceVersion() })
	})
}

// lost returns the claims and databases that are gone in a later view, even if they were made again.
func (v view) lost(later view) []*unstructured.Unstructured {
	var lost []*unstructured.Unstructured
	for _, entry := range v {
		o := entry.Object
		holdsData := o.GetKind() == "PersistentVolumeClaim" || o.GetKind() == "Database"
		if holdsData && !slices.ContainsFunc(later, func(other live.Entry) bool { return other.Object.GetUID() == o.GetUID() }) {
			lost = append(lost, o)
		}
	}
	return lost
}

func releaseOf(o *unstructured.Unstructured) string {
	return o.GetAnnotations()["meta.helm.sh/release-name"]
}

// releases returns Helm's releases, as NAMESPACE/NAME.
func (v view) releases() []string {
	names := map[string]bool{}
	for _, entry := range v {
		if labels := entry.Object.GetLabels(); labels["owner"] == "helm" {
			names[entry.Object.GetNamespace()+"/"+labels["name"]] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// hasRecord reports whether Zarf has a record of the package with an import ID.
func (v view) hasRecord(id string) bool {
	namespace, pkg, _ := strings.Cut(id, ":")
	return slices.ContainsFunc(v, func(entry live.Entry) bool {
		return entry.Object.GetName() == "zarf-package-"+pkg+"-override-"+namespace
	})
}

// greeting returns the one that the shop shows in a namespace, or is empty.
func (v view) greeting(namespace string) string {
	for _, entry := range v {
		if o := entry.Object; o.GetKind() == "ConfigMap" && o.GetNamespace() == namespace {
			greeting, _, _ := unstructured.NestedString(o.Object, "data", "greeting")
			return greeting
		}
	}
	return ""
}

// An intent is what a user has asked an apply to do.
type intent struct {
	config   config
	replaced string
	hadShop  bool // in state. Taking a package out of the configuration deletes it only then
}

func (e *estate) intent() intent { return intent{e.config, e.step.replaced, e.step.hadShop} }

// givesUp reports whether the user asked for a claim or a database to go. All of them are the shop's.
func (i intent) givesUp(o *unstructured.Unstructured) bool {
	name := releaseOf(o)
	isOptional := name == db.name || name == cache.name
	if !i.config.has(shop) {
		return i.hadShop
	}
	return i.replaced == shop || isOptional && !slices.Contains(i.config[shop].optional, name)
}

// harm lists what an apply of the estate's configuration did that nobody asked for.
func (e *estate) harm(before, after view, failure string) []string {
	var harm []string
	if failure != "" {
		harm = append(harm, "fails")
	}
	for _, o := range before.lost(after) {
		// Replacing what was only just imported is a mistake even under -replace.
		if !e.intent().givesUp(o) || e.adopting[shop] && e.step.replaced == shop {
			harm = append(harm, "loses data")
		}
	}
	for _, release := range after.releases() {
		if !slices.Contains(e.config.releases(), release) && slices.Contains(e.passed.releases(), release) {
			harm = append(harm, "orphans a release")
		}
	}
	namespace := e.config[shop].namespace
	if was := before.greeting(namespace); e.adopting[shop] && was != "" && was != after.greeting(namespace) {
		harm = append(harm, "resets a value")
	}
	return slices.Compact(harm)
}

// unannounced returns the lost objects that were not asked to go, and that no followed hint named.
func (e *estate) unannounced(after view) []string {
	var names []string
	for _, o := range e.step.before.lost(after) {
		named := strings.Contains(e.step.told, o.GetKind()+"/"+o.GetNamespace()+"/"+o.GetName())
		if !named && !e.step.asked.givesUp(o) && !e.intent().givesUp(o) {
			names = append(names, o.GetKind()+" "+o.GetName())
		}
	}
	return names
}
