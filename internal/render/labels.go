package render

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
)

const agentLabel = "zarf.dev/agent"

// labels are what Zarf's post-renderer puts on each object that is not a hook.
type labels struct {
	pkg, namespaceOverride string
	ignoreAgent            bool
}

func labelsOf(job fact.RenderJob) labels {
	return labels{pkg: job.Package, namespaceOverride: job.NamespaceOverride, ignoreAgent: job.IgnoreAgent}
}

var (
	ownLabels     = []string{"metadata", "labels"}
	podLabels     = []string{"spec", "template", "metadata", "labels"}
	cronPodLabels = []string{"spec", "jobTemplate", "spec", "template", "metadata", "labels"}
)

// putOn labels an object. An error says that what Zarf takes for a pod template's labels is no map of strings.
func (l labels) putOn(object manifest.Object) error {
	added := map[string]string{"zarf.dev/package": l.pkg}
	if l.namespaceOverride != "" {
		added["zarf.dev/namespace-override"] = l.namespaceOverride
	}
	addOwnLabels(object, added)

	// Zarf looks for a pod template in any kind, and passes over one that has no labels.
	ofPods, hasLabels, err := unstructured.NestedStringMap(object, podLabels...)
	if hasLabels {
		maps.Copy(ofPods, added)
		err = unstructured.SetNestedStringMap(object, ofPods, podLabels...)
	}
	if err != nil || !l.ignoreAgent {
		return err
	}

	path := seenByAgent(object)
	if path == nil {
		return nil
	}
	old, _, err := unstructured.NestedStringMap(object, path...)
	if err != nil {
		return err
	}
	return unstructured.SetNestedStringMap(object, joined(old, map[string]string{agentLabel: "ignore"}), path...)
}

// addOwnLabels does as Zarf does: a null label becomes "", and one that is a number or a boolean loses the object all its labels.
func addOwnLabels(object manifest.Object, added map[string]string) {
	u := unstructured.Unstructured{Object: object}
	u.SetLabels(joined(u.GetLabels(), added))
}

func joined(old, added map[string]string) map[string]string {
	all := make(map[string]string, len(old)+len(added))
	maps.Copy(all, old)
	maps.Copy(all, added)
	return all
}

// seenByAgent returns the path of the labels that Zarf's agent goes by, or nil for an object that it never changes.
func seenByAgent(object manifest.Object) []string {
	switch object.Kind().String() {
	case "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps", "Job.batch":
		return podLabels
	case "CronJob.batch":
		return cronPodLabels
	case "Pod", "Application.argoproj.io", "ApplicationSet.argoproj.io", "AppProject.argoproj.io",
		"GitRepository.source.toolkit.fluxcd.io", "HelmRepository.source.toolkit.fluxcd.io", "OCIRepository.source.toolkit.fluxcd.io":
		return ownLabels
	case "Secret":
		if object.Label("argocd.argoproj.io/secret-type") == "repository" {
			return ownLabels
		}
	}
	return nil
}

// adoptNamespace labels a Namespace that Zarf has taken out of the manifest.
func adoptNamespace(namespace manifest.Object) {
	added := map[string]string{"app.kubernetes.io/managed-by": "zarf"}
	if namespace.At("metadata", "labels", agentLabel) == nil {
		added[agentLabel] = "mutate"
	}
	addOwnLabels(namespace, added)
}
