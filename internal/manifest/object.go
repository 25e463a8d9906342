// Package manifest parses Kubernetes manifests, names their objects, and compares two objects field by field.
package manifest

import "strings"

// An Object is one Kubernetes object, as JSON decodes it. Whole numbers are int64, and other numbers float64.
type Object map[string]any

// At returns what a path of keys leads to, or nil.
func (o Object) At(path ...string) any {
	var value any = map[string]any(o)
	for _, key := range path {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

// Text returns the string at a path, or "".
func (o Object) Text(path ...string) string {
	text, _ := o.At(path...).(string)
	return text
}

// Items returns the maps in the list at a path.
func (o Object) Items(path ...string) []Object {
	list, _ := o.At(path...).([]any)
	var items []Object
	for _, item := range list {
		if fields, isMap := item.(map[string]any); isMap {
			items = append(items, fields)
		}
	}
	return items
}

// APIVersion returns the object's group and version, such as "apps/v1".
func (o Object) APIVersion() string { return o.Text("apiVersion") }

// Kind returns the object's kind.
func (o Object) Kind() Kind { return KindOf(o.APIVersion(), o.Text("kind")) }

// Key returns the object's identity as its own text gives it. The namespace is empty if the text has none.
func (o Object) Key() Key {
	return Key{Kind: o.Kind(), Namespace: o.Text("metadata", "namespace"), Name: o.Text("metadata", "name")}
}

// GenerateName returns the start of the name that the API server is to make up, or "".
func (o Object) GenerateName() string { return o.Text("metadata", "generateName") }

// Label returns the value of a label, or "".
func (o Object) Label(name string) string { return o.Text("metadata", "labels", name) }

// Annotation returns the value of an annotation, or "".
func (o Object) Annotation(name string) string { return o.Text("metadata", "annotations", name) }

// A Kind is a kind of object, in any API version.
type Kind struct{ Group, Name string }

// The kinds that tf treats in a special way.
var (
	CRD        = Kind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	Namespace  = Kind{"", "Namespace"}
	Secret     = Kind{"", "Secret"}
	ConfigMap  = Kind{"", "ConfigMap"}
	Service    = Kind{"", "Service"}
	APIService = Kind{"apiregistration.k8s.io", "APIService"}
	Claim      = Kind{"", "PersistentVolumeClaim"}
	Volume     = Kind{"", "PersistentVolume"}
)

// The groups that tf treats in a special way.
const (
	RBAC      = "rbac.authorization.k8s.io"    // roles and their bindings
	Admission = "admissionregistration.k8s.io" // webhooks and policies
)

// KindOf returns the kind of the objects that have this apiVersion and kind.
func KindOf(apiVersion, name string) Kind {
	group, _, hasGroup := strings.Cut(apiVersion, "/")
	if !hasGroup {
		group = ""
	}
	return Kind{Group: group, Name: name}
}

// String returns the kind as kubectl takes it, such as "Secret" or "Package.uds.dev".
func (k Kind) String() string { return strings.TrimSuffix(k.Name+"."+k.Group, ".") }

// Defines returns the kind that a CRD defines.
func (o Object) Defines() Kind {
	return Kind{Group: o.Text("spec", "group"), Name: o.Text("spec", "names", "kind")}
}

// A Key is an object's identity. An object is the same under another API version.
type Key struct {
	Kind            Kind
	Namespace, Name string
}

// String returns "Kind/namespace/name", or "Kind/name" for an object outside any namespace.
func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind.Name + "/" + k.Name
	}
	return k.Kind.Name + "/" + k.Namespace + "/" + k.Name
}

// IsNamed reports whether a user's text names the kind: as "Cluster" in any group, or as "Cluster.postgresql.cnpg.io". Case does not matter.
func (k Kind) IsNamed(text string) bool {
	return strings.EqualFold(text, k.Name) || strings.EqualFold(text, k.String())
}

// IsNamed reports whether a user's text names the object, in the form of [Key.String].
func (k Key) IsNamed(text string) bool {
	kind, rest, _ := strings.Cut(text, "/")
	return k.Kind.IsNamed(kind) && k.Kind.Name+"/"+rest == k.String()
}
