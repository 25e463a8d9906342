package values

import (
	"slices"
	"strings"
)

// A Kind is a kind of Kubernetes object, in any version.
type Kind struct{ Group, Name string }

// String returns the kind as kubectl takes it, such as "Package.uds.dev".
func (k Kind) String() string { return k.Name + "." + k.Group }

const definitionKind = "CustomResourceDefinition"

// Defines returns the kinds whose definitions go when the release of a stored manifest is uninstalled.
func Defines(manifest string) ([]Kind, error) {
	objects, err := objectsNaming(manifest, definitionKind)
	var kinds []Kind
	for _, o := range objects {
		policy := o.text("metadata", "annotations", "helm.sh/resource-policy")
		if o.kind() == definitionKind && !strings.EqualFold(strings.TrimSpace(policy), "keep") {
			kinds = append(kinds, Kind{o.text("spec", "group"), o.text("spec", "names", "kind")})
		}
	}
	return kinds, err
}

// Uses returns those of the kinds that a stored manifest has objects of.
func Uses(manifest string, kinds []Kind) ([]Kind, error) {
	groups := make([]string, len(kinds))
	for i, kind := range kinds {
		groups[i] = kind.Group + "/"
	}
	objects, err := objectsNaming(manifest, groups...)
	used := slices.DeleteFunc(slices.Clone(kinds), func(kind Kind) bool {
		return !slices.ContainsFunc(objects, func(o Object) bool {
			return o.kind() == kind.Name && strings.HasPrefix(o.text("apiVersion"), kind.Group+"/")
		})
	})
	return used, err
}

// objectsNaming parses only the documents that hold one of the words, since a manifest can be large. It opens up lists.
func objectsNaming(manifest string, words ...string) ([]Object, error) {
	var objects []Object
	for _, document := range documents(manifest) {
		if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(document, word) }) {
			continue
		}
		t, err := parseHelm(document)
		if err != nil {
			return nil, err
		}
		objects = append(objects, Object{t})
		if items := t.field("items"); items != nil {
			list, _ := items.Leaf.([]any)
			for _, item := range list {
				objects = append(objects, Object{Of(item)})
			}
		}
	}
	return objects, nil
}
