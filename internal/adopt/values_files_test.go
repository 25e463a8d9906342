package adopt

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
	"github.com/tapguard/tapguard/internal/fact"
)

// hclInput starts from the package blocks of an HCL bundle, its variables, and the values file v.yaml.
func (s *site) hclInput(t *testing.T, packages, variables, values string) Input {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"b.hcl":  "uds { bundle_api_version = \"uds.dev/v1alpha1\" }\nmetadata { name = \"b\" }\n" + packages,
		"c.hcl":  "variables = {" + variables + "}",
		"v.yaml": values,
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	b, settings, err := bundle.ReadHCL(bundle.HCLDeployment{Dir: dir, Bundle: "b.hcl", Config: "c.hcl"})
	must(t, err)
	return s.inputOf(dir, b, settings)
}

func packageBlock(label, name, more string) string {
	return fmt.Sprintf("package %q {\nsource = \"r.example/%s:1\"\n%s\n}\n", label, name, more)
}

// adoptValues adopts a package web, whose chart maps the values under app and runs with what the file gives.
func adoptValues(t *testing.T, s *site, variables, values string) (*Adoption, error) {
	t.Helper()
	in := s.hclInput(t, packageBlock("the_web", "web", `values_files = ["v.yaml"]`), variables, values)
	deployed, err := in.Settings.Values(&in.Bundle.Packages[0], nil)
	if err != nil {
		return nil, err
	}
	app, _ := deployed["app"].(map[string]any)
	s.setValues(t, fact.Release{Namespace: "web", Name: "h"}, app)
	adoption, err := Bundle(t.Context(), in, nil)
	must(t, err)
	return adoption, nil
}

func TestValuesFiles(t *testing.T) {
	for name, c := range map[string]struct {
		inPackage, inComponent  string
		variables, values, want string
	}{
		"a setting is a local": {
			inPackage: "variables: [{name: DOMAIN}],", variables: `domain = "a.example", n = 2`,
			values: "app: {host: 'www.{{ .vars.domain }}', replicas: {{ .vars.n }}}",
			want:   `vars = [ { name = "DOMAIN", value = local.domain }, ] values = { app = { host = "www.${local.domain}" replicas = 2 } }`,
		},
		"a setting that steers the template": {
			variables: `tier = "gold", db = { host = "d" }`,
			values:    "app:\n  host: {{ .vars.db.host }}\n{{ if eq .vars.tier \"gold\" }}  replicas: 3{{ end }}",
			want:      `values = { app = { host = local.db_host replicas = 3 } }`,
		},
		"a list": {
			variables: `tolerations = [{ key = "spot" }]`, values: "app:\n  tolerations:\n{{ range .vars.tolerations }}  - key: {{ .key }}\n{{ end }}",
			want: `tolerations = [ { key = "spot" }, ]`,
		},
		"a null": {values: "app: {a: null}", want: "a = tostring(null)"},
		"a secret by its name": {
			variables: `grafana = { adminPassword = "hunter2" }`, values: `app: {a: {{ printf "%q" .vars.grafana.adminPassword }}}`,
			want: `sensitive_values = { app = { a = var.grafana_adminpassword } }`,
		},
		"a secret by the function": {variables: `x = sensitive("hunter2")`, values: "app: {a: 'pre-{{ .vars.x }}'}", want: `a = "pre-${var.x}"`},
		"a secret by the package":  {inPackage: "variables: [{name: X, sensitive: true}],", variables: `x = "hunter2"`, values: "app: {a: {{ .vars.x }}}", want: "a = var.x"},
		"a secret by its place": {
			inPackage: "variables: [{name: X}],", variables: `x = "hunter2"`, values: "app: {password: {{ .vars.x }}}",
			want: `sensitive_vars = [ { name = "X", value = var.x }, ]`,
		},
		"a secret that is encoded":                        {variables: `token = "hunter2/"`, values: "app: {a: '{{ urlquery .vars.token }}', b: 1}", want: "values = { app = { b = 1 } } sensitive_values = { app = { a = var.web_app_a } }"},
		"a secret that is compared":                       {variables: `token = "hunter2"`, values: `app: { {{ if eq .vars.token "hunter2" }}a: {{ .vars.token }}{{ end }} }`, want: "app = var.web_app"},
		"a secret in a key":                               {variables: `token = "hunter2"`, values: "app: {a: { {{ .vars.token }}: 1}}", want: "a = var.web_app_a"},
		"a secret in a key at the top that nothing reads": {variables: `token = "hunter2"`, values: "{{ .vars.token }}: 1", want: `resource "uds_package" "web"`},
		"a value that nothing reads":                      {values: "app: {a: 1}\nidle: {b: 2}", want: "since no deployed component reads them: idle.b"},
		"a value that an action reads": {
			inComponent: "actions: {onDeploy: {after: [{template: true, cmd: 'echo {{ .Values.idle }}'}]}},",
			values:      "idle: 2", want: "values = { idle = 2 }",
		},
		"which an older provider refuses": {
			inComponent: "actions: {onDeploy: {after: [{template: true, cmd: 'echo {{ .Values.idle }}'}]}},",
			values:      "idle: 2", want: "has values that no chart maps, so it needs a provider after 0.5.0: idle.",
		},
		"a variable that nothing reads": {variables: "idle = 1", want: "c.hcl:1: variables.idle is not carried over"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite()
			s.deploy(t, fact.ID{Name: "web"}, "oci://r.example/web:1", definition("web", c.inPackage, c.inComponent, mapsAll))
			adoption, err := adoptValues(t, s, c.variables, c.values)
			must(t, err)
			if got := said(adoption); !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") || adoption.Changes {
				t.Errorf("want %s in\n%s%q", c.want, adoption.configuration, adoption.Warnings)
			}
		})
	}
}

func TestDependencies(t *testing.T) {
	packages := packageBlock("the_web", "web", "depends_on = [package.the_db, package.the_cache]") +
		packageBlock("the_db", "db", "depends_on = [package.the_init]") +
		packageBlock("the_cache", "cache", "depends_on = [package.the_init]") +
		packageBlock("the_init", "init", "")
	for name, c := range map[string]struct {
		only    []string
		managed map[fact.ID]string
		want    string
	}{
		"all":                     {want: "depends_on = [uds_package.db, uds_package.cache]"},
		"past those not adopted":  {only: []string{"the_web", "the_init"}, want: "depends_on = [uds_package.init]"},
		"on one that is in state": {only: []string{"the_web"}, managed: map[fact.ID]string{{Name: "db"}: "uds_package.mine"}, want: "depends_on = [uds_package.mine]"},
	} {
		s := newSite()
		for _, name := range []string{"web", "db", "cache", "init"} {
			s.deploy(t, fact.ID{Name: name}, "oci://r.example/"+name+":1", definition(name, "", "", ""))
		}
		in := s.hclInput(t, packages, "", "")
		in.Directory.Managed = c.managed
		adoption, err := Bundle(t.Context(), in, c.only)
		must(t, err)
		_, web, _ := strings.Cut(said(adoption), `id = "web"`)
		if !strings.HasSuffix(web, c.want+" }") {
			t.Errorf("%s: want %s in\n%s", name, c.want, adoption.configuration)
		}
	}
}

func TestAnHCLBundleThatDoesNotFit(t *testing.T) {
	for want, c := range map[string]struct{ packages, variables string }{
		"b.hcl:4: package.a.source: oci://r.example/gone:1 cannot be read":       {packages: packageBlock("a", "gone", "")},
		`b.hcl:3: package.a: package "team-a:web" is not deployed`:               {packages: packageBlock("a", "web", `namespace = "team-a"`)},
		`package.a.optional_components[2]: the cluster runs web without`:         {packages: packageBlock("a", "web", `optional_components = ["*", "-x", "y"]`)},
		`package.a deploys "web" too`:                                            {packages: packageBlock("a", "web", "") + packageBlock("b", "web", "")},
		`package.a.source: the provider refuses "unpacked" as a source`:          {packages: `package "a" { source = "unpacked" }`},
		"variables.host: to Zarf, c.hcl:1: variables.HOST is the same variable,": {packages: packageBlock("a", "web", ""), variables: "HOST = 1, host = 2"},
	} {
		s := newSite()
		s.deploy(t, fact.ID{Name: "web"}, "oci://r.example/web:1", definition("web", "variables: [{name: HOST}],", "", ""))
		_, err := Bundle(t.Context(), s.hclInput(t, c.packages, c.variables, ""), nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

// Whatever the variables hold and however a template prints them, the block changes nothing, and the secret is not in it.
func TestSlowAnyVariableSurvives(t *testing.T) {
	const rounds = 300
	prints := []string{
		"{{ .vars.%s }}", `"{{ .vars.%s }}"`, `'x{{ .vars.%s }}'`, `{{ printf "%%q" .vars.%s }}`, `"{{ urlquery .vars.%s }}"`,
		"|\n    {{ .vars.%s }}", "[{{ .vars.%s }}]", `{{ if eq .vars.%s "a" }}1{{ end }}`,
	}
	deployable := 0
	for seed := range uint64(rounds) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		printed := func() string {
			return fmt.Sprintf(prints[g.IntN(len(prints))], []string{"shared", "hidden"}[g.IntN(2)])
		}
		values := "app:\n  a: " + printed() + "\n  b: " + printed() + "\n"
		variables := fmt.Sprintf("shared = %s, hidden = sensitive(%s)", quote(g.text(pieces)), quote(g.text(pieces)+"hunter2"))

		s := newSite()
		s.deploy(t, fact.ID{Name: "web"}, "oci://r.example/web:1", definition("web", "", "", mapsAll))
		adoption, err := adoptValues(t, s, variables, values)
		if err != nil {
			continue // UDS CLI could not have deployed it
		}
		deployable++
		if len(adoption.Warnings) > 0 || adoption.Packages[0].Address == "" || strings.Contains(said(adoption), "hunter2") {
			t.Fatalf("seed %d: %q\nfrom %s\n%s%s%s", seed, adoption.Warnings, variables, values, adoption.configuration, adoption.secrets)
		}
	}
	if deployable < rounds/2 {
		t.Errorf("only %d of %d bundles could be deployed", deployable, rounds)
	}
}
