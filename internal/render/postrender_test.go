package render

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/render/marker"
)

const plainHead = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"

var plainBodies = []string{
	"  labels:\n    a: b # why\n    empty:\n  annotations:\n# head\ndata:\n  script: |\n    one\n\n      two\n",
	"  annotations: {helm.sh/hook: 'pre-install, TEST'}\nspec: {a: [1, -2, 0644, 1e3, 0x1f, 1.0, 1.5, yes, Off, ~, 100m, 1.2.3]}\n",
	"  annotations:\n    helm.sh/hook: crd-install\n",
	"  labels: {a: 1}\nspec:\n  template:\n    metadata:\n      labels: {a: b}\n  at: 2001-01-01\n  list:\n  - \"é\\t\"\n  - 'on'\n  - several\n    lines\n",
	"data:\r\n  a: |-\r\n    one\r\n    two\r\n",
}

var otherBodies = []string{
	"data:\n  folded: >\n    one\n      two\n    three\n  kept: |+\n    a\n\n\n",
	"data: &a {b: , c: !!str 1}\nmore:\n  <<: *a\n  1: x\n  y: z\n",
	"data: # why\n  []\n",
	"data:\n  a: ###ZARF_VAR_A###\n  b: '###ZARF_VAR_A###'\n  c: |\n    ###ZARF_VAR_A###\n###ZARF_VAR_A###\n",
	"  name: twice\n\t\n---\n# only a comment\n---kind: Namespace\napiVersion: v1\nmetadata: {name: b}\n",
	"---\napiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Secret, metadata: {name: b}}\n",
}

func TestUsualDocumentsArePlain(t *testing.T) {
	for _, body := range plainBodies {
		if _, isPlain := parsePlain(plainHead + body); !isPlain {
			t.Errorf("not plain:\n%s", body)
		}
	}
}

// The post-renderer takes one document at a time, and a shortcut for most. It must give what the whole stream gives the long way.
func FuzzPostRenderer(f *testing.F) {
	for _, body := range slices.Concat(plainBodies, otherBodies) {
		f.Add(body, "one", false)
		f.Add(body, "x: 1\ny: 2", true)
	}
	f.Fuzz(func(t *testing.T, body, value string, followed bool) {
		if strings.Contains(value, "---") {
			t.Skip("an object that a variable adds has no template, and is sorted by a made-up name")
		}
		holdToTheLongWay(t, plainHead+body, value, followed)
	})
}

// A fuzzer's changes to single bytes seldom give valid YAML. These documents mostly are.
func TestSlowGeneratedDocuments(t *testing.T) {
	plain := 0
	for seed := range uint64(1000) {
		text := generatedDocument(seed)
		if _, isPlain := parsePlain(text); isPlain {
			plain++
		}
		holdToTheLongWay(t, text, "x: 1\nz: 2", seed%2 == 0)
	}
	if plain < 200 || plain > 800 {
		t.Errorf("%d of 1000 are plain, so one way is hardly tested", plain)
	}
}

func generatedDocument(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	seldom := func(usual string, choices ...string) string {
		if r.IntN(5) > 0 {
			return usual
		}
		return pick(choices...)
	}
	word := func() string {
		return seldom(pick("a", "b c"), "", "1", "-0", "+1", "1_0", "0o7", "-0b1", "1.", ".5", ".inf", "1e400", "1:20", "9223372036854775808",
			"N", "On", "NULL", "=", "<<", "-", "--- a", "...", "2001-1-1", "é", "😀", "\u00a0", "\u2028", "a\tb", "a ", "a#b", "a:b", "%", "?", "###ZARF_VAR_A###")
	}
	comment := func() string { return seldom("", " # why", " #", "\t# why", " ") }

	var value func(indent string) string
	value = func(indent string) string {
		inner := "\n" + indent + "  "
		lines := func(line func() string) string {
			var text strings.Builder
			for range 1 + r.IntN(3) {
				text.WriteString(seldom("", "\n", "\n# note", inner+"# note", "\n"+indent+"# note\n") + inner + line())
			}
			return text.String()
		}
		switch r.IntN(9 - min(len(indent)/2, 2)) {
		case 0, 1:
			return " " + seldom("", "&a x", "! x", "!!str 1") + word() + comment()
		case 2:
			return " '" + word() + seldom("", inner, "\n"+inner) + word() + "'" + comment()
		case 3:
			return ` "` + word() + seldom("", `\n`, `\n\n`, ` \n`, `\n `, `\t\n`, `\n\t`, `\r`, `\n---\n`, `\x7f`, `\x23##ZARF_VAR_A###`) + word() + `"` + comment()
		case 4:
			return " " + seldom(pick("|", "|-"), "|+", "|2", ">", ">-") + comment() + lines(func() string { return seldom("", " ", "\t") + word() })
		case 5:
			return seldom(" ", comment()+inner) + pick("[]", "{}", "["+word()+"]", "{k: "+word()+"}", "[a,"+comment()+inner+"b]") + comment()
		case 6:
			return comment() + seldom("", inner+word(), inner+word()+inner+word())
		case 7:
			return comment() + lines(func() string { return "-" + value(indent+"  ") })
		}
		return comment() + lines(func() string {
			return seldom(fmt.Sprint("k", r.IntN(20)), word(), `"`+word()+`"`) + ":" + value(indent+"  ")
		})
	}
	text := "apiVersion: v1" + comment() + "\nkind: ConfigMap\nmetadata:" + comment() + "\n  name: a" + comment() + "\n"
	text += seldom("", "  labels:"+value("  ")+"\n", "  annotations:"+value("  ")+"\n", "  annotations:\n    helm.sh/hook: test\n")
	return text + "spec:" + value("") + seldom("\n", "", "\nmore:"+value(""), "\n...\n")
}

func holdToTheLongWay(t *testing.T, text, value string, followed bool) {
	t.Helper()
	files := map[string]string{"a.yaml": text}
	if followed {
		files["b.yaml"] = plainHead
	}
	p := postRenderer{
		markers: map[string]fact.Marker{"###ZARF_VAR_A###": {Value: value, AutoIndent: true}},
		labels:  labels{pkg: "store"},
		memo:    &memo{},
	}
	p.memo.startJob()

	got, err := p.run(files)
	want, wantErr := asOneStream(p, files)
	if errors.Is(wantErr, errList) {
		return
	}
	if (err == nil) != (wantErr == nil) {
		t.Errorf("%q\ngot error %v, want %v", text, err, wantErr)
	} else if diff := cmp.Diff(want, got.Output); err == nil && diff != "" {
		t.Errorf("%q\n%s", text, diff)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(" ---a\n \n---\n---\n--- # b\r\n----\n\u00a0c \n")
	f.Fuzz(func(t *testing.T, text string) {
		if got, want := split(text), splitByHelm(text); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func splitByHelm(text string) []string {
	byName := releaseutil.SplitManifests(text)
	names := slices.Collect(maps.Keys(byName))
	sort.Sort(releaseutil.BySplitManifestsOrder(names))
	var documents []string
	for _, name := range names {
		documents = append(documents, byName[name])
	}
	return documents
}

var errList = errors.New("what becomes of a list that kyaml did not unwrap is up to Helm's client, which is not run here")

// asOneStream takes every step that Helm and Zarf take, on all documents at once.
func asOneStream(p postRenderer, files map[string]string) (output fact.Output, err error) {
	check := func(next error) { err = errors.Join(err, next) }
	parse := func(text string) []manifest.Object {
		objects, parseErr := manifest.Parse(text)
		check(parseErr)
		return objects
	}

	var nodes []*kyaml.RNode
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for _, text := range splitByHelm(files[name]) {
			parsed, parseErr := kio.ParseAll(text)
			check(parseErr)
			for _, node := range parsed {
				check(node.PipeE(kyaml.SetAnnotation(fileAnnotation, name)))
			}
			nodes = append(nodes, parsed...)
		}
	}
	if err != nil {
		return output, err
	}
	stream, writeErr := kio.StringAll(nodes)
	stream, fillErr := marker.Fill(stream, p.markers)
	hooks, others, sortErr := releaseutil.SortManifests(map[string]string{"all": stream}, nil, releaseutil.InstallOrder)
	check(errors.Join(writeErr, fillErr, sortErr))

	var handedBack strings.Builder
	for _, hook := range hooks {
		handedBack.WriteString("---\n# Source: all\n" + hook.Manifest + "\n")
	}
	for _, other := range others {
		object, parseErr := parseAsZarf(withLineBreak(other.Content))
		check(parseErr)
		if len(object) == 0 {
			continue
		}
		if strings.HasSuffix(object.Text("kind"), "List") {
			return output, errList
		}
		check(p.labels.putOn(object))
		text, writeErr := yaml.Marshal(object)
		check(writeErr)
		if object.Text("kind") == "Namespace" {
			namespaces, storeErr := store(string(text))
			check(storeErr)
			for _, namespace := range namespaces {
				adoptNamespace(namespace)
				output.Namespaces = append(output.Namespaces, namespace)
			}
			continue
		}
		handedBack.WriteString("---\n# Source: all\n" + string(text) + "\n")
	}

	stream, writeErr = throughKyaml(handedBack.String(), kyaml.ClearAnnotation(fileAnnotation))
	hooks, others, sortErr = releaseutil.SortManifests(map[string]string{"all": stream}, nil, releaseutil.InstallOrder)
	check(errors.Join(writeErr, sortErr))
	for _, hook := range hooks {
		output.Hooks = append(output.Hooks, parse(hook.Manifest)...)
	}
	for _, other := range others {
		output.Objects = append(output.Objects, parse(other.Content)...)
	}
	for _, object := range output.Objects {
		check(checkHead(object))
	}
	return output, err
}
