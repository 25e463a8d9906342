package manifest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func object(t *testing.T, text string) Object {
	t.Helper()
	objects, err := Parse(text)
	if err != nil || len(objects) != 1 {
		t.Fatalf("%q gives %v, %v", text, objects, err)
	}
	return objects[0]
}

func TestDiffNamesEachField(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`{a: 1, b: null}`, `{a: 1, c: null}`, ``},
		{`{a: {b: 1}}`, `{a: {b: 2, c: {d: 3}}}`, `a.b 1 2; a.c null {"d":3}`},
		{`{a: {}}`, `{b: 1}`, `a {} null; b null 1`},
		{`{data: {app.conf: x}}`, `{data: {app.conf: z}}`, `data["app.conf"] "x" "z"`},
		{`{c: [{name: web, image: a}]}`, `{c: [{name: side}, {name: web, image: b}]}`, `c[web].image "a" "b"; c[side] null {"name":"side"}`},
		{`{args: [a, b]}`, `{args: [a, c]}`, `args ["a","b"] ["a","c"]`},
		{`{m: [{name: a, at: 1}, {name: a, at: 2}]}`, `{m: [{name: a, at: 1}]}`, `m [{"at":1,"name":"a"},{"at":2,"name":"a"}] [{"at":1,"name":"a"}]`},
		{`{env: [{name: a}, {name: b}]}`, `{env: [{name: b}, {name: a}]}`, `env reordered`},
		{`{a: {}}`, `{a: []}`, `a {} []`},
		{`{a: 1}`, `{a: "1"}`, `a 1 "1"`},
	} {
		var got []string
		for _, d := range Diff(object(t, c.before), object(t, c.after)) {
			line := fmt.Sprint(d.Path, " ", JSON(d.Before), " ", JSON(d.After))
			if d.Reordered {
				line = d.Path.String() + " reordered"
			}
			got = append(got, line)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s to %s: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func randomValue(r *rand.Rand, depth int) any {
	switch r.IntN(min(depth, 2) * 2) {
	case 2:
		return map[string]any{"a": randomValue(r, depth-1), string(rune('b' + r.IntN(2))): randomValue(r, depth-1)}
	case 3:
		var items []any
		for _, name := range r.Perm(3)[:1+r.IntN(3)] {
			items = append(items, map[string]any{"name": fmt.Sprint(name), "a": randomValue(r, depth-1)})
		}
		return items
	}
	return []any{nil, "x", int64(1), true, []any{"x"}}[r.IntN(5)]
}

func TestDifferencesLeadFromOneObjectToTheOther(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		before, after := Object{"spec": randomValue(r, 4)}, Object{"spec": randomValue(r, 4)}
		original := JSON(before)
		patched := before
		for _, d := range Diff(before, after) {
			patched = patched.With(d.Path, d.After)
		}
		// An item that is added goes last, so only the order of a list may still differ.
		for _, d := range Diff(patched, after) {
			if !d.Reordered {
				t.Fatalf("%s to %s leaves %s", original, JSON(after), d.Path)
			}
		}
		if JSON(before) != original {
			t.Fatalf("With changed %s", original)
		}
	}
}

func TestCoversAllowsForTheAPIServer(t *testing.T) {
	for _, c := range []struct {
		live, given string
		want        bool
	}{
		{`{cpu: "1", more: 2}`, `{cpu: 1000m}`, true},
		{`{ports: [{port: 80, protocol: TCP}]}`, `{ports: [{port: 80}], off: false, none: []}`, true},
		{`{replicas: 5}`, `{replicas: 2}`, false},
		{`{a: 1}`, `{image: web}`, false},
		{`{args: [a, b]}`, `{args: [a]}`, false},
		{`{a: "1"}`, `{a: "1e999999999"}`, false},
	} {
		if got := Covers(map[string]any(object(t, c.live)), map[string]any(object(t, c.given))); got != c.want {
			t.Errorf("%s covers %s: %t", c.live, c.given, got)
		}
	}
}

func TestStorageField(t *testing.T) {
	const custom = "apiVersion: db.example.com/v1, kind: Cluster"
	for text, want := range map[string]string{
		custom + ", spec: {storage: {size: 1Gi}}":                                         "spec.storage.size",
		custom + ", spec: {volume: {size: 1Gi}}":                                          "spec.volume.size",
		custom + ", spec: {storage: 10Gi}":                                                "spec.storage",
		custom + ", spec: {storageClassName: fast}":                                       "spec.storageClassName",
		custom + ", spec: {nodeSets: [{volumeClaimTemplates: [{spec: {}}]}]}":             "spec.nodeSets.volumeClaimTemplates",
		custom + ", spec: {instances: [{dataVolumeClaimSpec: {accessModes: [a]}}]}":       "spec.instances.dataVolumeClaimSpec",
		custom + ", spec: {size: 3, storage: {}, storageClass: '', cache: {size: 1Gi}}":   "",
		custom + ", spec: {resources: {requests: {ephemeral-storage: 1Gi, memory: 1Gi}}}": "",
		custom + ", spec: {storage: {type: s3}}":                                          "",
		"apiVersion: apps/v1, kind: StatefulSet, spec: {volumeClaimTemplates: [{}]}":      "",
		"apiVersion: apps/v1, kind: StatefulSet, spec: {volumeClaimTemplates: [{}], persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}": "spec.persistentVolumeClaimRetentionPolicy.whenDeleted",
	} {
		if got := object(t, "{"+text+"}").StorageField(); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
