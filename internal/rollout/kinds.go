package rollout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// withDefinitions returns what a cluster serves once the CRDs among the objects have been applied or deleted.
func withDefinitions(api fact.API, objects []*Object) fact.API {
	for _, o := range objects {
		if o.Key.Kind != manifest.CRD || !o.Changes() {
			continue
		}
		kind := o.defines()
		api.Resources = slices.DeleteFunc(slices.Clone(api.Resources), func(r fact.Resource) bool { return kindOf(r) == kind })
		api.Resources = append(api.Resources, resourcesOf(o.New)...)
	}
	return api
}

// defines returns the kind that a CRD defines.
func (o *Object) defines() manifest.Kind {
	if o.New == nil {
		return o.Old.Defines()
	}
	return o.New.Defines()
}

func kindOf(r fact.Resource) manifest.Kind { return manifest.KindOf(r.APIVersion, r.Kind) }

// resourcesOf returns a CRD's kind in each version that it serves.
func resourcesOf(crd manifest.Object) []fact.Resource {
	var resources []fact.Resource
	for _, version := range crd.Items("spec", "versions") {
		if version.At("served") == true {
			resources = append(resources, fact.Resource{
				APIVersion: crd.Defines().Group + "/" + version.Text("name"),
				Kind:       crd.Defines().Name,
				Plural:     crd.Text("spec", "names", "plural"),
				Namespaced: crd.Text("spec", "scope") != "Cluster",
			})
		}
	}
	return resources
}

// resourceFor returns a kind in the given API version, or else in the preferred one. It reports false if the kind is not served.
func resourceFor(api fact.API, apiVersion string, kind manifest.Kind) (fact.Resource, bool) {
	var preferred fact.Resource
	for _, r := range api.Resources {
		switch {
		case r.Kind != kind.Name:
		case r.APIVersion == apiVersion:
			return r, true
		case preferred.Kind == "" && kindOf(r) == kind:
			preferred = r
		}
	}
	return preferred, preferred.Kind != ""
}

func serves(api fact.API, o manifest.Object) bool {
	r, _ := resourceFor(api, o.APIVersion(), o.Kind())
	return r.APIVersion == o.APIVersion()
}

// lacks reports whether a cluster is known not to serve an object's API version. The object may be nil.
func lacks(api fact.API, o manifest.Object) bool {
	return o != nil && !serves(api, o) && !slices.Contains(api.Unlisted, o.APIVersion())
}

// KeyOf returns the identity that an object of the step's release has in the cluster.
// Helm puts in the release's namespace, and ignores the namespace of a kind that has none.
func (s *Step) KeyOf(o manifest.Object) manifest.Key {
	key := o.Key()
	r, known := resourceFor(s.api, o.APIVersion(), key.Kind)
	if !known {
		r, known = resourceFor(s.player.api, o.APIVersion(), key.Kind)
	}
	if known && !r.Namespaced {
		key.Namespace = ""
	} else {
		key.Namespace = cmp.Or(key.Namespace, s.Release.Namespace)
	}
	return key
}

// refOf returns where an object is today. It reports false if it cannot be there, for want of a name or of its kind.
func (s *Step) refOf(o manifest.Object) (fact.Ref, bool) {
	key := s.KeyOf(o)
	r, served := resourceFor(s.player.api, o.APIVersion(), key.Kind)
	return fact.Ref{Resource: r, Namespace: key.Namespace, Name: key.Name}, served && key.Name != ""
}

func (s *Step) refsOf(objects []manifest.Object) []fact.Ref {
	var refs []fact.Ref
	for _, o := range objects {
		if ref, possible := s.refOf(o); possible {
			refs = append(refs, ref)
		}
	}
	return refs
}

// ServesOtherVersion reports whether the cluster has a kind at the step's turn, in whatever API version.
func (s *Step) ServesOtherVersion(kind manifest.Kind) bool {
	_, served := resourceFor(s.api, "", kind)
	return served
}

// Defines reports whether the step applies a CRD for a kind.
func (s *Step) Defines(kind manifest.Kind) bool {
	return slices.ContainsFunc(s.Objects, func(o *Object) bool { return o.Key.Kind == manifest.CRD && o.New.Defines() == kind })
}

// redefines reports whether the step changes what objects of a kind may hold.
func (s *Step) redefines(kind manifest.Kind) bool {
	return slices.ContainsFunc(s.Objects, func(o *Object) bool { return o.Key.Kind == manifest.CRD && o.defines() == kind && o.redefines() })
}

// redefines reports whether a CRD is new, or its spec changes.
func (o *Object) redefines() bool { return o.Action == verdict.Create || o.changesSpec() }

// specDifferences compares the spec of a live CRD with a file's. What the API server adds or drops does not count.
func specDifferences(live, given manifest.Object) []Field {
	plain := func(crd manifest.Object) manifest.Object {
		kind := crd.Defines().Name
		defaults := map[string]string{"listKind": kind + "List", "singular": strings.ToLower(kind)}
		for name, value := range defaults {
			if crd.Text("spec", "names", name) == value {
				crd = crd.With(manifest.PathOf("spec", "names", name), nil)
			}
		}
		// Controllers fill in where the conversion webhook is.
		crd = crd.With(manifest.PathOf("spec", "conversion", "webhook"), nil)
		if crd.Text("spec", "conversion", "strategy") != "Webhook" {
			crd = crd.With(manifest.PathOf("spec", "conversion"), nil)
		}
		return manifest.Object{"spec": withoutEmpty(crd["spec"])}
	}
	return fieldsOf(manifest.Diff(plain(live), plain(given)))
}

// withoutEmpty drops each false, empty text, zero and empty list, as the API server does with most. A default stays as it is.
func withoutEmpty(value any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, field := range v {
			if key != "default" {
				field = withoutEmpty(field)
			}
			fields[key] = field
		}
		if properties, isMap := fields["properties"].(map[string]any); isMap && len(properties) == 0 {
			delete(fields, "properties")
		}
		return fields
	case []any:
		var items []any
		for _, item := range v {
			items = append(items, withoutEmpty(item))
		}
		if items == nil {
			return nil
		}
		return items
	}
	if value == false || value == "" || value == int64(0) {
		return nil
	}
	return value
}
