package values

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/secret"
)

// An Object is one document of a manifest. It is an unknown leaf if it cannot be made out.
type Object struct{ *Tree }

func (o Object) text(path ...string) string {
	var s string
	if t := o.at(path); t != nil {
		s, _ = t.Leaf.(string)
	}
	return s
}

func (o Object) kind() string { return o.text("kind") }

func (o Object) label() string { return o.kind() + "/" + o.text("metadata", "name") }

func (o Object) identity() string { return o.text("metadata", "namespace") + "/" + o.label() }

// manifest returns the objects of a raw manifest's files, with the places marked that variables went into.
// Files without any such place can be large, so they are parsed only if another file has one.
func (d *deployer) manifest(component string, m v1alpha1.ZarfManifest) Release {
	written := slices.Concat(m.Files, m.Kustomizations)
	read := func(i int) ([]byte, error) {
		stored := fmt.Sprintf("%s-%d.yaml", m.Name, i)
		if i >= len(m.Files) {
			stored = fmt.Sprintf("kustomization-%s-%d.yaml", m.Name, i-len(m.Files))
		}
		return d.job.Files(path.Join(component, "manifests", stored))
	}
	fixed := !m.IsTemplate()
	for i := range written {
		raw, err := read(i)
		fixed = fixed && err == nil && !marker.Match(raw)
	}
	if fixed {
		return Release{}
	}

	var r Release
	for i, name := range written {
		var objects []Object
		raw, err := read(i)
		if err == nil {
			objects, err = d.manifestFile(raw, m.IsTemplate() && i < len(m.Files))
		}
		if err != nil {
			objects = []Object{{UnknownLeaf()}}
			r.Problem = fmt.Sprintf("file %s of manifest %s %v", name, m.Name, err)
		}
		if errors.Is(err, errSyntax) && marker.Match(raw) {
			d.fail("with its variables filled in, %s", r.Problem)
			r.Fails = true
		}
		r.Objects = append(r.Objects, objects...)
	}
	return r
}

func (d *deployer) manifestFile(raw []byte, templated bool) ([]Object, error) {
	text, err := d.render(string(raw), templated)
	if err != nil {
		return nil, err
	}
	objects, err := parseObjects(text)
	if err != nil {
		return nil, err
	}
	// again returns the objects as a scope that knows less gives them. They are unknown where that fails.
	again := func(s *scope) []Object {
		blankedText, _ := s.render(string(raw), templated)
		if blankedText == text {
			return objects
		}
		if blanked, _ := parseObjects(blankedText); len(blanked) == len(objects) {
			return blanked
		}
		return slices.Repeat([]Object{{UnknownLeaf()}}, len(objects))
	}
	fixed, public := again(d.withoutInputs()), again(d.withoutSecrets())
	for i, o := range objects {
		trace(o.Tree, fixed[i].Tree, func(t *Tree) { t.variable = true })
		d.markSecrets(o.Tree, public[i].Tree, string(raw))
		if o.kind() == "Secret" {
			o.Each(func(t *Tree) { t.Secret = true })
		}
	}
	return objects, nil
}

// parseObjects parses a manifest. A document that a blank has made invalid is an unknown object.
func parseObjects(text string) ([]Object, error) {
	var objects []Object
	for _, document := range manifest.Documents(text) {
		parsed, err := manifest.Parse(document)
		switch {
		case err != nil && strings.Contains(document, blank):
			objects = append(objects, Object{UnknownLeaf()})
		case err != nil:
			return nil, whyUnparsed(document)
		}
		for _, object := range parsed {
			t, err := toTree(map[string]any(object))
			if err != nil {
				return nil, err
			}
			objects = append(objects, Object{t})
		}
	}
	return objects, nil
}

// DiffManifest compares the places of the objects that hold a variable with a
// release's stored manifest. A path starts with the object, as in "ConfigMap/web".
func DiffManifest(stored string, objects []Object) ([]Difference, error) {
	if !slices.ContainsFunc(objects, Object.varies) {
		return nil, nil
	}
	live, err := parseObjects(stored)
	if err != nil {
		return nil, err
	}
	// spare are the live objects that no new one matches by name.
	spare := slices.DeleteFunc(slices.Clone(live), func(l Object) bool {
		return slices.ContainsFunc(objects, func(o Object) bool { return o.identity() == l.identity() })
	})
	var differences []Difference
	for _, o := range objects {
		if !o.isMap() {
			differences = append(differences, Difference{After: o.Tree})
		}
		if !o.isMap() || !o.varies() || !o.stored() {
			continue
		}
		var before Object
		if i := slices.IndexFunc(live, func(l Object) bool { return l.identity() == o.identity() }); i >= 0 {
			before = live[i]
		} else if i := slices.IndexFunc(spare, func(l Object) bool { return l.kind() == o.kind() }); i >= 0 && o.nameVaries() {
			before = spare[i]
			spare = slices.Delete(spare, i, i+1)
		}
		differences = append(differences, diffPlaces([]string{o.shownLabel()}, before.normalized(), o.normalized())...)
	}
	return differences, nil
}

func varies(t *Tree) bool { return t != nil && (t.variable || t.Unknown) }

func (o Object) varies() bool { return o.contains(varies) }

func (o Object) nameVaries() bool {
	return varies(o.at([]string{"metadata", "name"})) || varies(o.at([]string{"metadata", "namespace"}))
}

func (o Object) shownLabel() string {
	if name := o.at([]string{"metadata", "name"}); name != nil && name.Secret && name.variable {
		return o.kind() + "/" + secret.Hidden
	}
	return o.label()
}

// stored reports whether the object gets into Helm's manifest. Zarf takes out namespaces, and Helm takes out hooks.
func (o Object) stored() bool {
	return o.kind() != "Namespace" && o.text("metadata", "annotations", "helm.sh/hook") == ""
}

// normalized returns the object without what a deployment adds or takes away, or nil for no object.
// Zarf adds labels. Helm trims white space off a text that ends a document, each version in its own way.
func (o Object) normalized() *Tree {
	if o.Tree == nil {
		return nil
	}
	t := o.clone()
	t.Each(func(node *Tree) {
		node.Leaf = trimmed(node.Leaf)
		labels := node.Fields["labels"]
		if labels == nil {
			return
		}
		for _, name := range []string{"zarf.dev/package", "zarf.dev/namespace-override", "zarf.dev/agent"} {
			delete(labels.Fields, name)
		}
		if len(labels.Fields) == 0 && labels.Leaf == nil && !labels.Unknown {
			delete(node.Fields, "labels")
		}
	})
	return t
}

func trimmed(value any) any {
	switch v := value.(type) {
	case string:
		return strings.TrimRight(v, " \t\n")
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = trimmed(item)
		}
		return list
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, field := range v {
			fields[key] = trimmed(field)
		}
		return fields
	}
	return value
}

func diffPlaces(path []string, before, after *Tree) []Difference {
	if varies(after) {
		return diff(path, before, after)
	}
	var differences []Difference
	for _, key := range slices.Sorted(slices.Values(after.keys())) {
		field, name := after.Fields[key], key
		if field.secretKey {
			name = secret.Hidden
		}
		differences = append(differences, diffPlaces(append(slices.Clip(path), name), before.field(key), field)...)
	}
	return differences
}
