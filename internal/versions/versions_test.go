package versions

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func inChunks(t *testing.T, s Selection, text string, size int) string {
	t.Helper()
	var out strings.Builder
	w := NewWriter(&out, s)
	for chunk := range slices.Chunk([]byte(text), size) {
		if n, err := w.Write(chunk); n != len(chunk) || err != nil {
			t.Fatal(n, err)
		}
	}
	return out.String()
}

func TestWriter(t *testing.T) {
	s := Selection{Locked: Exact{"h/n/a": new("1.0.0")}, Overridden: []string{"h/n/b"}}
	const added = `"provider_versions":{"h/n/a":"1.0.0"}`
	for in, want := range map[string]string{
		"{}\n":                           "{" + added + "}\n",
		`{"z":1e400,"a":"}\"\\","b":[]}`: `{"z":1e400,"a":"}\"\\","b":[],` + added + "}",
		`{"x":{"provider_versions":1}}`:  `{"x":{"provider_versions":1},` + added + "}",
		`{"x":"provider_versions"}`:      `{"x":"provider_versions",` + added + "}",
		`{"provider_versions":7,"x":1}`:  `{"provider_versions":7,"x":1}`,
		`{"x":"h/n/b"}`:                  `{"x":"h/n/b","provider_versions":{"h/n/a":"1.0.0","h/n/b":null}}`,
		"warn {a}\n\x1b[0m{\"x\":1}\n{}": "warn {a}\n\x1b[0m{\"x\":1," + added + "}\n{}",
		`{"cut":`:                        `{"cut":`,
	} {
		for _, size := range []int{1, 3, len(in)} {
			if got := inChunks(t, s, in, size); got != want {
				t.Errorf("in chunks of %d: got %s, want %s", size, got, want)
			}
		}
	}
}

func FuzzWriter(f *testing.F) {
	f.Add(`{"a":["\\\"",{"b":"{"}]}`, 2)
	f.Fuzz(func(t *testing.T, text string, size int) {
		var before, after map[string]json.RawMessage
		if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &before) != nil || size < 1 {
			return
		}
		out := inChunks(t, Selection{}, text, size)
		if err := json.Unmarshal([]byte(out), &after); err != nil || after[key] == nil {
			t.Fatalf("%s: %v", out, err)
		}
		for name, value := range before {
			if string(after[name]) != string(value) {
				t.Errorf("%s changed in %s", name, out)
			}
		}
	})
}

func TestOverridesAreFoundWhereEachEngineLooks(t *testing.T) {
	home := t.TempDir()
	env := []string{"HOME=" + home, `TF_REATTACH_PROVIDERS={"short": {}}`}
	for name, text := range map[string]string{
		".tofurc":                  "provider_installation {\r\n dev_overrides {\r\n \"a/tofu\" = \"/x\"\r\n }\r\n direct {}\r\n}",
		".terraformrc":             `provider_installation { dev_overrides = { "h.example/a/terraform" = "/x" } }`,
		".terraform.d/a.tfrc.json": `{"provider_installation": [{"dev_overrides": {"a/json": "/x"}}]}`,
	} {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for tofu, want := range map[bool][]string{
		true:  {"registry.opentofu.org/hashicorp/short", "registry.opentofu.org/a/json", "registry.opentofu.org/a/tofu"},
		false: {"registry.terraform.io/hashicorp/short", "h.example/a/terraform", "registry.terraform.io/a/json"},
	} {
		if got := slices.Concat(reattached(env, tofu), slices.Sorted(maps.Keys(devOverrides(env, tofu)))); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
