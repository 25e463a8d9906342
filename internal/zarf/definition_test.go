package zarf

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/safeyaml"
)

const (
	alpha = `kind: ZarfPackageConfig
metadata:
  name: a
  aggregateChecksum: sum
later: {a: field}
components:
  - name: web
    required: true
    charts: [{name: chart, namespace: ns, releaseName: release}]
  - name: hook
    only: {localOS: darwin}
  - name: images
    images: [nginx]
`
	beta = `apiVersion: zarf.dev/v1beta1
metadata: {name: a}
build: {aggregateChecksum: sum}
components:
  - name: web
    charts: [{name: chart, namespace: ns, releaseName: release}]
  - name: hook
    optional: true
    target: {os: darwin}
  - name: images
    optional: true
    images: [{name: nginx}]
`
	meaning = "a sum; web required=true cluster=true os= ns/release; hook required=false cluster=false os=darwin; images required=false cluster=true os="
)

func meaningOf(text string) string {
	contents, err := parseDefinition([]byte(text))
	if err != nil {
		return err.Error()
	}
	pkg := contents.Package
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s", pkg.Metadata.Name, pkg.Metadata.AggregateChecksum)
	for _, c := range pkg.Components {
		fmt.Fprintf(&b, "; %s required=%t cluster=%t os=%s", c.Name, c.IsRequired(), c.RequiresCluster(), c.Only.LocalOS)
		for _, chart := range c.Charts {
			fmt.Fprintf(&b, " %s/%s", chart.Namespace, chart.ReleaseName)
		}
	}
	return b.String()
}

func TestDefinitions(t *testing.T) {
	var laughs, keys strings.Builder
	laughs.WriteString("l0: &l0 [x]\n")
	for i := range 30 {
		fmt.Fprintf(&laughs, "l%d: &l%[1]d [*l%d, *l%[2]d, *l%[2]d]\n", i+1, i)
	}
	for i := range safeyaml.MaxKeys {
		fmt.Fprintf(&keys, "k%d: 1\n", i)
	}
	for name, c := range map[string]struct{ text, want string }{
		"v1alpha1":         {alpha, meaning},
		"v1beta1":          {beta, meaning},
		"both":             {alpha + "---\n" + beta, meaning},
		"both, beta first": {"---\n" + beta + "---\n" + alpha + "---\n", meaning},
		"a later version":  {"apiVersion: zarf.dev/v2\nmetadata: []\n---\n" + alpha, meaning},
		"CRLF and BOM":     {"\uFEFF" + strings.ReplaceAll(alpha, "\n", "\r\n"), meaning},
		"an escape":        {alpha + "    description: \x1b[1mbold\x1b[0m\n", meaning},
		"an alias":         {"x: &name a\n" + strings.Replace(alpha, "name: a", "name: *name", 1), meaning},

		"two names":     {alpha + "---\n" + strings.Replace(beta, "name: a", "name: b", 1), "name different packages"},
		"twice":         {alpha + "---\n" + alpha, "two documents of one API version"},
		"no name":       {"kind: ZarfPackageConfig", "names no package"},
		"empty":         {"", "names no package"},
		"not YAML":      {"metadata: [hunter2", "its zarf.yaml is not valid YAML"},
		"another shape": {"metadata: hunter2", errDefinitionSyntax.Error()},
		"alias bomb":    {alpha + laughs.String(), "limit of 200000 values"},
		"alias cycle":   {alpha + "x: &x [*x]", "limit of 100"},
		"deep":          {alpha + "x: " + strings.Repeat("[", 200) + strings.Repeat("]", 200), "limit of 100"},
		"very deep":     {alpha + "x: " + strings.Repeat("[", 1<<18), "limit of 100"},
		"deep dashes":   {alpha + "x:\n" + strings.Repeat("- ", 1<<17) + "a", "limit of 100"},
		"many keys":     {alpha + keys.String(), "limit of 5000 keys"},
	} {
		if got := meaningOf(c.text); !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func FuzzDefinition(f *testing.F) {
	f.Add(alpha + "---\n" + beta)
	f.Add("x: &x {name: a}\nmetadata: {<<: *x}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if pkg, err := parseDefinition([]byte(text)); err == nil && pkg.Package.Metadata.Name == "" {
			t.Error("a package without a name passes")
		}
	})
}

// Saved plans hold the hash, so the same definition must keep the same one.
func TestDefinitionHash(t *testing.T) {
	hashOf := func(text string) string {
		contents, err := parseDefinition([]byte(text))
		must(t, err)
		return contents.Definition
	}
	want := fmt.Sprintf("%x", sha256.Sum256([]byte(`{"zarf.dev/v1alpha1":{"kind":"K","metadata":{"name":"a"}}}`)))
	if got := hashOf("metadata:\r\n  name: 'a' # comment\r\nbuild: {timestamp: now}\r\nkind: K\r\n"); got != want {
		t.Errorf("%s, want %s", got, want)
	}
	for _, edited := range []string{strings.Replace(alpha, "namespace: ns", "namespace: other", 1), alpha + "    actions: {onDeploy: {before: [{cmd: x}]}}\n"} {
		if hashOf(edited) == hashOf(alpha) {
			t.Errorf("the edit goes unseen in:\n%s", edited)
		}
	}
}
