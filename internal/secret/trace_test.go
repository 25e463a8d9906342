package secret

import (
	"slices"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/manifest"
)

// chart stands for a template that puts a password into a name, a key and a value, and has a field under a switch.
func chart(password string, on bool) []manifest.Object {
	data := map[string]any{"replicas": "2", "loud": strings.ToUpper(password), password: "x", "engine": "postgres"}
	if on {
		data["feature"] = "on"
	}
	return []manifest.Object{
		{"kind": "ConfigMap", "metadata": map[string]any{"name": "settings"}, "data": data},
		{"kind": "ConfigMap", "metadata": map[string]any{"name": "for-" + password}},
	}
}

func TestATraceGoesByOriginAndNotByText(t *testing.T) {
	const password = "postgres"
	objects := chart(password, true)
	trace := NewTrace(objects, func(v Variation) ([]manifest.Object, bool) {
		return chart(v.Text(password), v.Text("true") == "true"), true
	}, manifest.Object.Key)
	settings := objects[0].Key()

	for key, want := range map[string]Origin{"replicas": Public, "engine": Public, "loud": Sensitive, "feature": Sensitive} {
		path := manifest.PathOf("data", key)
		if got := trace.OfValue(settings, path, objects[0].Get(path)); got != want || trace.OfKey(settings, path) != Public {
			t.Errorf("%s: its value is %v and its key %v", key, got, trace.OfKey(settings, path))
		}
	}
	if trace.OfKey(settings, manifest.PathOf("data", password)) != Sensitive {
		t.Error("the password is public as a key")
	}
	if trace.OfValue(settings, manifest.PathOf("data", "replicas"), "3") != Untraced {
		t.Error("a value that the chart does not give is traced")
	}
	plain, _ := trace.OfName(settings)
	derived, namespace := trace.OfName(objects[1].Key())
	if plain != Public || derived != Sensitive || namespace != Public {
		t.Errorf("the names are %v and %v, in a namespace that is %v", plain, derived, namespace)
	}
}

func TestAChartThatRefusesAVariationIsTracedWithoutItsSecrets(t *testing.T) {
	const password = "postgres"
	objects := chart(password, true)
	for _, test := range []struct {
		refused  []Variation
		replicas Origin
	}{
		{[]Variation{Texts}, Public},
		{[]Variation{Switches}, Public},
		{[]Variation{Texts, Switches}, Public},
		{[]Variation{Texts, Omitted}, Sensitive},
	} {
		trace := NewTrace(objects, func(v Variation) ([]manifest.Object, bool) {
			if slices.Contains(test.refused, v) {
				return nil, false
			}
			return chart(v.Text(password), v.Text("true") == "true"), true
		}, manifest.Object.Key)

		for key, want := range map[string]Origin{"replicas": test.replicas, "loud": Sensitive, "feature": Sensitive} {
			path := manifest.PathOf("data", key)
			if got := trace.OfValue(objects[0].Key(), path, objects[0].Get(path)); got != want {
				t.Errorf("without variations %v, %s is %v", test.refused, key, got)
			}
		}
	}
}

func TestEverySecretChangesUnderSomeVariation(t *testing.T) {
	for _, text := range []string{"a", "z", "Z9", "!!", "пароль", `\n`, "true", "false", "x", "\xff"} {
		if Texts.Text(text) == text && Switches.Text(text) == text {
			t.Errorf("%q stays as it is", text)
		}
	}
}

func TestScrub(t *testing.T) {
	var secrets Spellings
	secrets.Add("Hunter-2\"x\nab")
	got := secrets.Scrub(`table HUNTER-2"X, "Hunter-2\"x", SHVudGVyLTIieA==, ab`)
	if want := `table (sensitive value), "(sensitive value)", (sensitive value)==, (sensitive value)`; got != want {
		t.Errorf("got %s", got)
	}
}
