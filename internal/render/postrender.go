package render

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/render/marker"
)

// A postRenderer takes the templates' text to the objects that Helm stores and applies.
//
// It takes one document at a time, where Helm and Zarf take them all as one stream. One difference is known: after
// an anchor without a value, as in "a: &b ###ZARF_VAR_C###", kyaml can move the comment into the next document.
type postRenderer struct {
	markers map[string]fact.Marker
	labels  labels
	memo    *memo
}

// A document is one YAML document of a template's text.
type document struct {
	file, text string
	// last says that no other document follows in what Zarf is given. Only such a one keeps its trailing blank lines.
	last bool
}

// A piece is what one document ends as, in one of the lists of a [fact.Output].
type piece struct {
	list    list
	kind    string            // what Helm sorts by
	objects []manifest.Object // several, if it is a list such as a ConfigMapList
	size    int               // about how many bytes its text has
}

type list int

const (
	inObjects list = iota
	inHooks
	inNamespaces
)

// sorted is the post-renderer's result.
type sorted struct {
	fact.Output
	size int // about how many bytes its text has
}

func (p postRenderer) run(files map[string]string) (sorted, error) {
	var documents []document
	for _, file := range slices.Sorted(maps.Keys(files)) {
		for _, text := range split(files[file]) {
			documents = append(documents, document{file: file, text: text})
		}
	}
	for i, d := range slices.Backward(documents) {
		if hasContent(d.text) {
			documents[i].last = true
			break
		}
	}

	var pieces []piece
	for _, d := range documents {
		more, err := p.process(d)
		if err != nil {
			return sorted{}, err
		}
		pieces = append(pieces, more...)
	}
	return sortPieces(pieces), nil
}

// hasContent reports whether a document is more than comments.
func hasContent(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return true
		}
	}
	return false
}

// process returns what a document ends as.
func (p postRenderer) process(d document) (pieces []piece, err error) {
	key := memoKey{d, p.labels}
	if pieces, known := p.memo.get(key); known {
		return pieces, nil
	}

	if object, isPlain := parsePlain(d.text); isPlain {
		pieces, err = p.fromPlain(d, object)
	} else {
		d.text, err = annotate(d)
		if err != nil {
			return nil, stop(err, "%s does not render as valid YAML", d.file)
		}
		pieces, err = p.fromAnnotated(d)
	}
	// What a marker was filled with can differ in the next job.
	if err == nil && !marker.In(d.text) {
		p.memo.put(key, pieces)
	}
	return pieces, err
}

// fromAnnotated processes a document as Helm hands it to Zarf.
func (p postRenderer) fromAnnotated(d document) ([]piece, error) {
	text, err := marker.Fill(d.text, p.markers)
	if err != nil {
		return nil, stop(nil, "%s, once rendered, %v. Zarf would drop that line and all that follows", d.file, err)
	}
	if !d.last {
		text += "---\n"
	}

	// A List has become several documents by now, and a variable's value can hold more.
	var pieces []piece
	for _, part := range split(text) {
		more, err := p.fromFilled(document{file: d.file, text: withLineBreak(part)})
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, more...)
	}
	return pieces, nil
}

// fromFilled processes a document whose markers are filled in.
func (p postRenderer) fromFilled(d document) ([]piece, error) {
	if object, isPlain := parsePlain(d.text); isPlain {
		return p.fromPlain(d, object)
	}

	hooks, others, err := releaseutil.SortManifests(map[string]string{"chart.yaml": d.text}, nil, nil)
	if err != nil {
		return nil, stop(err, "%s does not render as a valid manifest, once Zarf has filled in its variables", d.file)
	}
	if len(hooks) > 0 {
		objects, err := store(d.text)
		if err != nil {
			return nil, stop(err, "%s does not render as valid YAML", d.file)
		}
		return []piece{{list: inHooks, kind: hooks[0].Kind, objects: objects, size: len(d.text)}}, nil
	}
	if len(others) == 0 {
		return nil, nil // a hook for an event that Helm does not know
	}

	object, err := parseAsZarf(d.text)
	if err != nil {
		return nil, stop(err, "%s renders an object that has no kind", d.file)
	}
	if len(object) == 0 {
		return nil, nil
	}
	return p.fromObject(d, object, rewriteAndStore)
}

func (p postRenderer) fromPlain(d document, object manifest.Object) ([]piece, error) {
	events, isHook := object.At("metadata", "annotations", release.HookAnnotation).(string)
	switch {
	case !isHook:
		return p.fromObject(d, object, storePlain)
	case !knownEvents(events):
		return nil, nil
	}
	objects, _ := storePlain(object)
	return []piece{{list: inHooks, kind: object.Text("kind"), objects: objects, size: len(d.text)}}, nil
}

// knownEvents reports whether Helm knows each event in a hook's annotation. It drops any other hook.
func knownEvents(events string) bool {
	for event := range strings.SplitSeq(events, ",") {
		switch release.HookEvent(strings.ToLower(strings.TrimSpace(event))) {
		case release.HookPreInstall, release.HookPostInstall, release.HookPreUpgrade, release.HookPostUpgrade,
			release.HookPreDelete, release.HookPostDelete, release.HookPreRollback, release.HookPostRollback,
			release.HookTest, "test-success":
		default:
			return false
		}
	}
	return true
}

// fromObject labels an object that is no hook. stored returns what Helm stores of it after that.
func (p postRenderer) fromObject(d document, object manifest.Object, stored func(manifest.Object) ([]manifest.Object, error)) ([]piece, error) {
	kind := object.Text("kind")
	if err := p.labels.putOn(object); err != nil {
		return nil, stop(err, "%s renders an object that Zarf cannot label: its pod template's labels are not a map of strings", d.file)
	}
	if items := object.Items("items"); len(items) > 0 && items[0].Text("kind")+"List" == kind {
		return nil, stop(nil, "%s renders a list that is no plain List. Zarf labels it, and Helm refuses labels on a list", d.file)
	}
	objects, err := stored(object)
	if err != nil {
		return nil, stop(err, "%s does not render as valid YAML, once Zarf has rewritten it", d.file)
	}

	if kind == "Namespace" {
		for _, namespace := range objects {
			adoptNamespace(namespace)
		}
		return []piece{{list: inNamespaces, kind: kind, objects: objects}}, nil
	}
	for _, object := range objects {
		if err := checkHead(object); err != nil {
			return nil, stop(nil, "%s renders an object %v", d.file, err)
		}
	}
	return []piece{{list: inObjects, kind: kind, objects: objects, size: len(d.text)}}, nil
}

// checkHead refuses what Helm's client refuses before it asks the API server.
func checkHead(object manifest.Object) error {
	if object.APIVersion() == "" {
		return errors.New("that has no apiVersion")
	}
	if !isTextOrNull(object.At("metadata", "name")) || !isTextOrNull(object.At("metadata", "namespace")) {
		return errors.New("whose name or namespace is not a string")
	}
	annotations, _ := object.At("metadata", "annotations").(map[string]any)
	for _, value := range annotations {
		if !isTextOrNull(value) {
			return errors.New("with an annotation that is not a string")
		}
	}
	return nil
}

func isTextOrNull(value any) bool {
	_, isText := value.(string)
	return isText || value == nil
}

// sortPieces puts the objects in Helm's order: the kinds that it knows first, and then the others by name.
func sortPieces(pieces []piece) sorted {
	ranks := map[string]int{}
	for i, kind := range releaseutil.InstallOrder {
		ranks[kind] = i - len(releaseutil.InstallOrder)
	}
	slices.SortStableFunc(pieces, func(a, b piece) int {
		return cmp.Or(cmp.Compare(ranks[a.kind], ranks[b.kind]), cmp.Compare(a.kind, b.kind))
	})

	var all sorted
	lists := map[list]*[]manifest.Object{inObjects: &all.Objects, inHooks: &all.Hooks, inNamespaces: &all.Namespaces}
	for _, p := range pieces {
		*lists[p.list] = append(*lists[p.list], p.objects...)
		all.size += p.size
	}
	return all
}

// split cuts a text into documents as Helm's SplitManifests does, whose regular expression takes as long as parsing.
// Any line that starts with three dashes is a separator, and takes the white space on both of its sides with it.
func split(text string) []string {
	const space = " \t\n\f\r"
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	if rest, found := strings.CutPrefix(text, "---"); found {
		text = strings.TrimLeft(rest, space)
	}

	var documents []string
	for more := true; more; {
		var document string
		document, text, more = strings.Cut(text, "\n---")
		if more {
			document, text = strings.TrimRight(document, space), strings.TrimLeft(text, space)
		}
		document = strings.TrimLeftFunc(document, unicode.IsSpace)
		if document != "" {
			documents = append(documents, document)
		}
	}
	return documents
}
