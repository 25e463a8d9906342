package forecast

import (
	"cmp"
	"strings"
	"sync"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"github.com/zarf-dev/zarf/src/pkg/transform"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/values"
)

// An UnbroughtImage is one that Zarf's agent will have a pod pull from the cluster's registry, and that no package has put there.
type UnbroughtImage struct {
	Object *rollout.Object
	Path   manifest.Path
}

func (f *Forecast) findUnbrought(p *Package, o *Outcome) {
	if !f.Zarf.Agent || p.Source.Package.Metadata.YOLO {
		return
	}
	brought := sync.OnceValue(func() map[string]bool { return f.imagesFor(p, o) })
	for _, object := range o.Deployment.Objects {
		seen := map[string]bool{}
		for path, image := range object.New.ImageFields() {
			if seen[image] {
				continue
			}
			seen[image] = true

			// Istio's injector puts the real image in the place of "auto".
			isSettled := image == "auto" || object.IsGenerated(path) || strings.Contains(image, values.Blank)
			if !isSettled && !strings.HasPrefix(image, f.Zarf.Registry+"/") && !brought()[f.inRegistry(image)] && f.agentRedirects(object) {
				o.Unbrought = append(o.Unbrought, UnbroughtImage{Object: object, Path: path})
			}
		}
	}
}

// inRegistry returns the name that Zarf gives an image in the cluster's registry. A name that it cannot parse stays as it is.
func (f *Forecast) inRegistry(image string) string {
	name, _ := transform.ImageTransformHost(f.Zarf.Registry, image)
	return cmp.Or(name, image)
}

// imagesFor returns the images that are known to be in the registry when a release is deployed, by their names there.
func (f *Forecast) imagesFor(p *Package, o *Outcome) map[string]bool {
	images := map[string]bool{}
	add := func(names []string) {
		for _, name := range names {
			images[f.inRegistry(name)] = true
		}
	}
	addOf := func(components []v1alpha1.ZarfComponent) {
		for _, c := range components {
			add(c.GetImages())
		}
	}
	for _, r := range f.Records {
		if !r.Connected() {
			addOf(r.Data.Components)
		}
	}
	for _, other := range f.Packages {
		if other == p || other.Source.Package != nil && !other.Source.Package.Metadata.YOLO && f.WaitsFor(p, other) {
			addOf(other.Components)
		}
	}
	for _, step := range o.Steps() {
		for _, stored := range step.Stored {
			for _, image := range stored.ImageFields() {
				add([]string{image})
			}
		}
	}
	return images
}

// agentRedirects reports whether Zarf's agent changes the images of an object's pods.
func (f *Forecast) agentRedirects(object *rollout.Object) bool {
	const agentLabel = "zarf.dev/agent"
	skips := func(o manifest.Object) bool { return o.Label(agentLabel) == "ignore" || o.Label(agentLabel) == "skip" }

	pod := object.New.Pod()
	if object.Key.Namespace == "kube-system" || skips(pod) || pod.Label("svccontroller.k3s.cattle.io/svcname") != "" {
		return false
	}
	namespace := object.Step.Namespace(object.Key.Namespace)
	if f.Zarf.AgentOnly {
		return pod.Label(agentLabel) == "mutate" || namespace.Label(agentLabel) == "mutate"
	}
	return !skips(namespace)
}
