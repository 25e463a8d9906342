package values

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/render/marker"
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
	files := manifestFiles(component, m)
	mayVary := func(file packagedFile) bool {
		raw, err := d.job.Files(file.stored)
		return file.templated || err != nil || marker.In(string(raw))
	}
	if !slices.ContainsFunc(files, mayVary) {
		return Release{}
	}

	var r Release
	for _, file := range files {
		var objects []Object
		raw, err := d.job.Files(file.stored)
		if err == nil {
			objects, err = d.manifestFile(raw, file.templated)
		}
		if err != nil {
			objects = []Object{{UnknownLeaf()}}
			r.Problem = file.problem(m, err)
		}
		if errors.Is(err, errSyntax) && marker.In(string(raw)) || errors.Is(err, marker.ErrLongLine) {
			d.fail("with its variables filled in, %s", r.Problem)
			r.Fails = true
		}
		r.Objects = append(r.Objects, objects...)
	}
	return r
}

// renderManifest is render for a raw manifest. Zarf's post-renderer fills in its markers
// once more, which matters where a variable's value holds a marker itself.
func (s *scope) renderManifest(text string, templated bool) (string, error) {
	rendered, err := s.render(text, templated)
	if err != nil {
		return "", err
	}
	return s.fill(rendered)
}

func (d *deployer) manifestFile(raw []byte, templated bool) ([]Object, error) {
	text, err := d.renderManifest(string(raw), templated)
	if err != nil {
		return nil, err
	}
	objects, err := parseObjects(text)
	if err != nil {
		return nil, err
	}
	// again returns the objects as a scope that knows less gives them. They are unknown where that fails.
	again := func(s *scope) []Object {
		blankedText, _ := s.renderManifest(string(raw), templated)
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
		case err != nil && strings.Contains(document, Blank):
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
func (o Object) normalized() *Tree {
	if o.Tree == nil {
		return nil
	}
	t := o.clone()
	if metadata := t.Fields["metadata"]; metadata.isMap() {
		labelAsZarf(metadata)
	}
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

// labelAsZarf does to an object's labels what Zarf does when it adds its own.
// An empty label becomes "". One that is a number or a boolean loses the object all of its labels.
func labelAsZarf(metadata *Tree) {
	labels := metadata.Fields["labels"]
	for _, name := range labels.keys() {
		label := labels.Fields[name]
		_, isText := label.Leaf.(string)
		switch {
		case isText || label.Unknown:
		case label.Leaf == nil && !label.isMap():
			label.Leaf = ""
		default:
			delete(metadata.Fields, "labels")
		}
	}
}

var blankLines = regexp.MustCompile(`\n\s*\n`)

// trimmed drops the white space that Helm's rewriting of a document can change: at
// the end of a text, and the empty lines that it adds to a folded one.
func trimmed(value any) any {
	switch v := value.(type) {
	case string:
		return blankLines.ReplaceAllString(strings.TrimRight(v, " \t\n"), "\n")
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

// At returns what the release is given at the path of a [Difference], or nil.
func (r Release) At(path []string) *Tree {
	if r.Values != nil || len(path) == 0 {
		return r.Values.at(path)
	}
	for _, o := range r.Objects {
		if o.isMap() && o.label() == path[0] {
			return o.normalized().at(path[1:])
		}
	}
	return nil
}

// Manifest returns the text of the objects, as far as they are known.
func (r Release) Manifest() string {
	var documents []string
	for _, o := range r.Objects {
		documents = append(documents, manifest.JSON(o.Known()))
	}
	return strings.Join(documents, "\n---\n")
}
