package main

import (
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/test/bed/live"
)

// A recordedCase is one entry of a recording's cases.json.
type recordedCase struct {
	Address, Package string
	Namespaces       []string // that no other case uses
	Failure          string   `json:",omitempty"` // the provider's words, if its apply failed
	Uncertain        bool     `json:",omitempty"` // it uses what no preview can know
	Imported         bool     `json:",omitempty"`
	Edited           bool     `json:",omitempty"` // by hand, after it was deployed
	Actions          []string `json:",omitempty"` // the commands that change objects before its charts are deployed
}

// An id names an object. The namespace is empty if the kind has none.
type id struct{ group, kind, namespace, name string }

// String returns the id as a finding has it.
func (i id) String() string {
	if i.namespace == "" {
		return i.kind + "/" + i.name
	}
	return i.kind + "/" + i.namespace + "/" + i.name
}

type object = *unstructured.Unstructured

func idOf(o object) id {
	return id{o.GroupVersionKind().Group, o.GetKind(), o.GetNamespace(), o.GetName()}
}

func sortedIDs[V any](all ...map[id]V) []id {
	var ids []id
	for _, some := range all {
		ids = slices.AppendSeq(ids, maps.Keys(some))
	}
	slices.SortFunc(ids, func(a, b id) int { return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.group, b.group)) })
	return slices.Compact(ids)
}

// A moment is what a cluster held at one time.
type moment struct {
	objects  map[id]object
	releases map[string]release // by NAMESPACE/NAME
}

// A release is the deployed revision of one.
type release struct {
	uid     string
	first   bool
	values  map[string]string // flattened to dotted paths, as JSON
	objects map[id]object     // its stored manifest
	hooks   map[id]hook
}

type hook struct {
	Manifest string
	Events   []string
	LastRun  struct{ Phase string } `json:"last_run"`
}

// of returns the part of the moment that belongs to a case.
func (m moment) of(c recordedCase) moment {
	own := moment{maps.Clone(m.objects), maps.Clone(m.releases)}
	maps.DeleteFunc(own.releases, func(name string, _ release) bool {
		namespace, _, _ := strings.Cut(name, "/")
		return !slices.Contains(c.Namespaces, namespace)
	})
	maps.DeleteFunc(own.objects, func(i id, o object) bool {
		inNamespace := slices.Contains(c.Namespaces, cmp.Or(i.namespace, i.name))
		return !inNamespace && o.GetLabels()["zarf.dev/package"] != c.Package && !strings.Contains(i.name, "."+c.Package+".")
	})
	return own
}

func readMoment(file string) (moment, error) {
	entries, err := live.Read(file)
	if err != nil {
		return moment{}, err
	}
	m := moment{map[id]object{}, map[string]release{}}
	var secrets []object
	for _, entry := range entries {
		o := entry.Object
		switch labels := o.GetLabels(); {
		case labels["owner"] != "helm" && o.GetDeletionTimestamp() == nil:
			m.objects[idOf(o)] = o
		case labels["status"] == "deployed":
			secrets = append(secrets, o)
		}
	}
	for _, secret := range secrets {
		name := secret.GetNamespace() + "/" + secret.GetLabels()["name"]
		m.releases[name], err = m.readRelease(secret)
		if err != nil {
			return moment{}, fmt.Errorf("%s: release %s: %w", file, name, err)
		}
	}
	return m, nil
}

var documentStart = regexp.MustCompile(`(?m)^---$`)

func (m moment) readRelease(secret object) (release, error) {
	encoded, _, _ := unstructured.NestedString(secret.Object, "data", "release")
	text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))))
	if err != nil {
		return release{}, err
	}
	var stored struct {
		Config   map[string]any
		Manifest string
		Hooks    []hook
	}
	decoder := json.NewDecoder(text)
	decoder.UseNumber()
	if err := decoder.Decode(&stored); err != nil {
		return release{}, err
	}

	r := release{string(secret.GetUID()), secret.GetLabels()["version"] == "1", map[string]string{}, map[id]object{}, map[id]hook{}}
	flatten("", stored.Config, r.values)
	for _, document := range documentStart.Split(stored.Manifest, -1) {
		objects, err := parse(document)
		if err != nil {
			return release{}, err
		}
		for _, o := range objects {
			r.objects[m.place(o, secret.GetNamespace())] = o
		}
	}
	for _, h := range stored.Hooks {
		objects, err := parse(h.Manifest)
		if err != nil {
			return release{}, err
		}
		for _, o := range objects {
			r.hooks[m.place(o, secret.GetNamespace())] = h
		}
	}
	if isRaw(secret.GetLabels()["name"]) {
		r.addVariablePlaces()
	}
	return r, nil
}

func isRaw(release string) bool {
	return strings.HasPrefix(release, "zarf-") || strings.Contains(release, "/zarf-")
}

// addVariablePlaces gives raw manifests their stand-in for values. Each key of their ConfigMaps has a variable.
func (r release) addVariablePlaces() {
	for i, o := range r.objects {
		data, _, _ := unstructured.NestedStringMap(o.Object, "data")
		for key, value := range data {
			r.values["ConfigMap/"+i.name+".data."+key] = jsonText(strings.TrimRight(value, " \n")) // Helm trims some
		}
	}
}

// parse returns the objects in one YAML document: none, one, or a List's.
func parse(document string) ([]object, error) {
	text, err := yaml.YAMLToJSON([]byte(document))
	if err != nil || string(text) == "null" {
		return nil, err
	}
	var o unstructured.Unstructured
	if err := decodeJSON(text, &o.Object); err != nil {
		return nil, err
	}
	items, isList := o.Object["items"].([]any)
	if !isList {
		return []object{&o}, nil
	}
	var objects []object
	for _, item := range items {
		fields, _ := item.(map[string]any)
		objects = append(objects, &unstructured.Unstructured{Object: fields})
	}
	return objects, nil
}

// place returns the id that an object of a release has in the cluster. A kind has no namespace if a live object shows that.
func (m moment) place(o object, releaseNamespace string) id {
	i := idOf(o)
	for other := range m.objects {
		if other.group == i.group && other.kind == i.kind && other.namespace == "" {
			i.namespace = ""
			return i
		}
	}
	if !slices.Contains([]string{"ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition"}, i.kind) {
		i.namespace = cmp.Or(i.namespace, releaseNamespace)
	}
	return i
}
