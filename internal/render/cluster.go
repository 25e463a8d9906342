package render

import (
	"fmt"
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
)

// A cluster is what the templates can learn of the real one, through .Capabilities and lookup.
type cluster struct {
	api     fact.API
	ask     fact.Lookup
	answers map[fact.Ref]fact.Found

	served   map[string]bool   // each "apps/v1" and each "apps/v1/Deployment"
	newCRDs  []manifest.Object // those that the install creates before it renders
	versions common.VersionSet

	problem   error // why a lookup has no answer
	forbidden bool
}

func newCluster(api fact.API, ask fact.Lookup) *cluster {
	c := &cluster{api: api, ask: ask, answers: map[fact.Ref]fact.Found{}, served: map[string]bool{}}
	for _, r := range api.Resources {
		c.serve(r.APIVersion, r.Kind)
	}
	return c
}

func (c *cluster) serve(apiVersion, kind string) {
	c.served[apiVersion] = true
	c.served[apiVersion+"/"+kind] = true
}

// install adds what the objects in a chart's crds/ define.
func (c *cluster) install(crds []manifest.Object) {
	for _, crd := range crds {
		if crd.Kind() != manifest.CRD {
			continue
		}
		c.newCRDs = append(c.newCRDs, crd)
		kind := crd.Defines()
		for _, version := range crd.Items("spec", "versions") {
			if version.At("served") == true {
				c.serve(kind.Group+"/"+version.Text("name"), kind.Name)
			}
		}
	}
}

func (c *cluster) capabilities() *common.Capabilities {
	if c.versions == nil {
		c.versions = slices.Sorted(maps.Keys(c.served))
	}
	return &common.Capabilities{
		KubeVersion: common.KubeVersion{Version: c.api.Version.GitVersion, Major: c.api.Version.Major, Minor: c.api.Version.Minor},
		APIVersions: c.versions,
		// The provider sets no version when it links Helm. So it reports the one in Helm's source, as tf does.
		HelmVersion: common.DefaultCapabilities.HelmVersion,
	}
}

// lookUp is the templates' function lookup. Without a name it returns a list.
func (c *cluster) lookUp(apiVersion, kind, namespace, name string) (map[string]any, error) {
	if slices.Contains(c.api.Unlisted, apiVersion) {
		c.problem = fmt.Errorf("a template looks up a kind in %s, whose server does not answer", apiVersion)
		return nil, c.problem
	}
	if !c.served[apiVersion] {
		return nil, fmt.Errorf("the cluster does not serve %s", apiVersion)
	}
	objects, err := c.find(apiVersion, kind, namespace, name)
	if err != nil {
		return nil, err
	}

	// A template can change what it gets, so it gets copies.
	items := make([]any, len(objects))
	for i, object := range objects {
		items[i] = runtime.DeepCopyJSON(object)
	}
	switch {
	case name == "":
		return map[string]any{"apiVersion": apiVersion, "kind": kind + "List", "metadata": map[string]any{}, "items": items}, nil
	case len(items) == 0:
		return map[string]any{}, nil
	}
	return items[0].(map[string]any), nil
}

func (c *cluster) find(apiVersion, kind, namespace, name string) ([]manifest.Object, error) {
	i := slices.IndexFunc(c.api.Resources, func(r fact.Resource) bool { return r.APIVersion == apiVersion && r.Kind == kind })
	if i < 0 {
		// The kind is new with this install. Or it does not exist, which is no error to Helm if its group does.
		return nil, nil
	}
	ref := fact.Ref{Resource: c.api.Resources[i], Namespace: namespace, Name: name}
	if !ref.Resource.Namespaced {
		ref.Namespace = ""
	} else if namespace == "" && name != "" {
		return nil, nil // Helm does not put in the release's namespace
	}

	found, asked := c.answers[ref]
	if !asked {
		found = c.ask(ref)
		c.answers[ref] = found
	}
	if found.Problem != "" {
		c.problem = fmt.Errorf("a template's lookup of %s failed: %s", ref.Resource.Plural, found.Problem)
		c.forbidden = found.Forbidden
		return nil, c.problem
	}
	if manifest.KindOf(apiVersion, kind) == manifest.CRD {
		return c.withNewCRDs(found.Objects, name), nil
	}
	return found.Objects, nil
}

// withNewCRDs adds the chart's own CRDs to the live ones that a lookup found.
func (c *cluster) withNewCRDs(live []manifest.Object, name string) []manifest.Object {
	all := slices.Clone(live)
	for _, crd := range c.newCRDs {
		key := crd.Key()
		exists := slices.ContainsFunc(all, func(o manifest.Object) bool { return o.Key().Name == key.Name })
		if !exists && (name == "" || name == key.Name) {
			all = append(all, crd)
		}
	}
	return all
}
