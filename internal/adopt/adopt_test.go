package adopt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/fact"
)

// definition returns a zarf.yaml with one chart. The texts go into the package, the component and the chart.
func definition(name, inPackage, inComponent, inChart string) string {
	return fmt.Sprintf(`{metadata: {name: %s, version: "1"}, %s components: [{name: c, required: true, %s charts: [{%s name: h, namespace: %[1]s}]}]}`,
		name, inPackage, inComponent, inChart)
}

const mapsAll = "values: [{sourcePath: .app, targetPath: .}],"

// squeezed makes one space of each run, so that a test need not know how lines are aligned.
func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

// said returns all of an adoption but for the file of secrets.
func said(a *Adoption) string {
	return squeezed(string(a.configuration) + strings.Join(slices.Concat(a.Warnings, a.Notes), "\n"))
}

func TestTranslation(t *testing.T) {
	const (
		setsToken = "actions: {onDeploy: {after: [{cmd: x, setVariables: [{name: TOKEN}]}]}},"
		takesHost = "variables: [{name: HOST, default: d.example}],"
	)
	var entries strings.Builder
	for i := range slowOverride + 1 {
		fmt.Fprintf(&entries, "{path: k%d.a, value: 1}, {path: k%[1]d.b, value: 2}, ", i)
	}
	manyValues := entries.String()
	for name, c := range map[string]struct {
		db, web         string // their zarf.yaml
		dbEntry, entry  string // more fields of their entries
		config          string
		live            map[string]any // of web
		want, wantNever string
	}{
		"a key": {entry: `publicKey: "A\nB\n"`, want: `signature_verification = { public_key = <<-EOT A B EOT }`},
		"an identity": {
			entry: `keylessVerification: {certificateIdentityRegexp: 'a\.b', certificateOIDCIssuer: i, useSignedTimestamps: true}`,
			want:  `keyless = { certificate_identity_regexp = "a\\.b" certificate_oidc_issuer = "i" use_signed_timestamps = true }`,
		},
		"a signature without a key": {web: definition("web", "build: {signed: true},", "", ""), want: "verify = false }"},
		"no signature":              {want: "# The package is not signed. signature_verification = { verify = false }", wantNever: "verify = true"},
		"a short timeout":           {entry: "timeout: 5m", want: "packages[1].timeout is not carried over", wantNever: "timeouts"},
		"a flavor of a repository":  {entry: "flavor: upstream", want: "packages[1].flavor is not carried over"},
		"an unknown field":          {entry: "wait: true", want: "b.yaml:1: packages[1].wait is not carried over"},
		"retries":                   {config: "retries: 2", want: "c.yaml:1: retries is not carried over"},
		"an option":                 {config: "options: {log_level: debug}", want: "options.log_level is not carried over"},
		"a variable of no package":  {config: "shared: {x: y}", want: "shared.x is not carried over", wantNever: "locals"},
		"a stranger's variables":    {config: "variables: {wbe: {x: y}}", want: "variables.wbe is not carried over"},
		"a setting of zarf init": {
			web:    definition("web", "kind: ZarfInitConfig,", "", ""),
			config: "variables: {web: {init_registry_push_password: hunter2}}",
			want:   "variables.web.init_registry_push_password is not carried over", wantNever: "hunter2",
		},
		"a secret to one package is a secret to all": {
			db: definition("db", "variables: [{name: HOST, sensitive: true}],", "", ""), web: definition("web", takesHost, "", ""),
			config: "variables: {web: {host: hunter2}}",
			want:   `sensitive_vars = [ { name = "HOST", value = var.web_host }, ]`, wantNever: "hunter2",
		},
		"a chart's own namespace": {entry: "overrides: {c: {h: {namespace: web}}}", want: `resource "uds_package" "web"`},
		"another namespace":       {entry: "overrides: {c: {h: {namespace: shop}}}", want: "web is left out: b.yaml:1: packages[1].overrides.c.h.namespace"},
		"a dot at the top":        {entry: `overrides: {c: {h: {values: [{path: 'a\.b', value: 1}]}}}`, want: `web is left out: b.yaml:1: packages[1].overrides.c.h sets the key "a.b"`},
		"a dot at the top that values can carry": {
			web: definition("web", "", "", mapsAll), entry: `overrides: {c: {h: {values: [{path: 'a\.b', value: 1}]}}}`,
			want: `values = { app = { "a.b" = 1 } }`,
		},
		"an accent apart from its letter": {
			web: definition("web", "", "", mapsAll), entry: "overrides: {c: {h: {values: [{path: a, value: e\u0301🦄}]}}}", live: map[string]any{"a": "e\u0301🦄"},
			want: `value = "\"e\\u0301\\U0001f984\""`, wantNever: "would still",
		},
		"many values": {
			entry: "overrides: {c: {h: {values: [" + manyValues + "]}}}", want: "overrides 11 top-level values of chart h",
		},
		"an excluded path": {
			web:   definition("web", "", "", "values: [{sourcePath: .app, targetPath: ., excludePaths: [.app.a]}],"),
			entry: "overrides: {c: {h: {values: [{path: a.b, value: 1}]}}}",
			want:  `{ path = "a.b", value = "1" }`,
		},
		"a value that would reach a second chart": {
			web:   definition("web", "", "", mapsAll+" name: twin, namespace: web}, {"+mapsAll),
			entry: "overrides: {c: {h: {values: [{path: a, value: 1}]}}}", live: map[string]any{"a": 1},
			want: `{ path = "a", value = "1" }`, wantNever: "would still",
		},
		"an export that is not imported": {
			dbEntry: "exports: [{name: HOST}]", web: definition("web", takesHost, "", ""),
			want: `{ name = "HOST", value = uds_package.db.set_variables["host"] }`,
		},
		"an export that Helm made a number": {
			dbEntry: "exports: [{name: PORT}]", entry: "overrides: {c: {h: {variables: [{name: port, path: p}]}}}", live: map[string]any{"p": 80},
			want: `jsonencode(tonumber(uds_package.db.set_variables["port"]))`,
		},
		"a known export of an alias": {
			db: definition("postgres", takesHost, "", ""), dbEntry: "exports: [{name: HOST}]", web: definition("web", takesHost, "", ""),
			want: `{ name = "HOST", value = "d.example" }`, wantNever: "depends_on",
		},
		"an unknown export of an alias": {
			db: definition("postgres", "", setsToken, ""), dbEntry: "exports: [{name: TOKEN}]", web: definition("web", "variables: [{name: TOKEN}],", "", ""),
			want: "web is left out: it takes TOKEN from the exports of db",
		},
		"a description stays a comment": {entry: `description: "a\n}\nb \e"`, want: `# a } b \x1b import {`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite()
			for name, text := range map[string]string{"db": c.db, "web": c.web} {
				if text == "" {
					text = definition(name, "", "", "")
				}
				s.deploy(t, fact.ID{Name: name}, "oci://r.example/"+name+":1", text)
			}
			s.setValues(t, fact.Release{Namespace: "web", Name: "h"}, c.live)
			text := fmt.Sprintf(`packages: [{name: db, repository: r.example/db, ref: "1", %s}, {name: web, repository: r.example/web, ref: "1", %s}]`, c.dbEntry, c.entry)

			in, err := s.input(t, text, c.config)
			must(t, err)
			adoption, err := Bundle(t.Context(), in, nil)
			must(t, err)
			if got := said(adoption); !strings.Contains(got, c.want) || c.wantNever != "" && strings.Contains(got, c.wantNever) {
				t.Errorf("want %s\nand never %q in\n%s%q", c.want, c.wantNever, adoption.configuration, adoption.Warnings)
			}
		})
	}
}

// The override of a goes into values, unless that would change what one of the package's templates gives.
func TestTemplatesForceBlocksOnlyWhereTheyReadAValue(t *testing.T) {
	const templated = mapsAll + "templatedValuesFiles: [t.yaml],"
	const action = "actions: {onDeploy: {after: [{template: true, cmd: '%s'}]}},"
	const manifest = "manifests: [{name: m, namespace: web, files: [m.yaml], template: true}],"
	for name, c := range map[string]struct {
		inComponent, inChart, file, text string
		wantValues                       bool
	}{
		"a values file reads another":  {inChart: templated, file: "c/values/h-0", text: "b: {{ .Values.other }}", wantValues: true},
		"a values file reads it":       {inChart: templated, file: "c/values/h-0", text: "b: {{ .Values.app.a }}"},
		"an action reads another":      {inComponent: fmt.Sprintf(action, "echo {{ .Values.app.b }}"), wantValues: true},
		"an action reads it":           {inComponent: fmt.Sprintf(action, "echo {{ .Values.app }}")},
		"an action may read any":       {inComponent: fmt.Sprintf(action, `echo {{ index .Values "other" }}`)},
		"a manifest reads another":     {inComponent: manifest, file: "c/manifests/m-0.yaml", text: "# {{ .Values.other }}", wantValues: true},
		"a manifest reads it":          {inComponent: manifest, file: "c/manifests/m-0.yaml", text: "# {{ .Values.app.a }}"},
		"a file's text is not at hand": {inComponent: "files: [{source: f, target: f, template: true}],"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite()
			s.deploy(t, fact.ID{Name: "web"}, "oci://r.example/web:1", definition("web", "", c.inComponent, cmp.Or(c.inChart, mapsAll)))
			files := s.sources["oci://r.example/web:1"].Files.ByName
			files["values.yaml"] = fact.File{Text: []byte("{app: {a: 0, b: 0}, other: 0}")}
			files[c.file] = fact.File{Text: []byte(c.text)}
			if strings.Contains(c.file, "values") {
				files["values.yaml"] = fact.File{Text: []byte("{app: {a: 0}, other: 0}")}
			}
			s.setValues(t, fact.Release{Namespace: "web", Name: "h"}, map[string]any{"a": 1, "b": 0})

			in, err := s.input(t, `packages: [{name: web, repository: r.example/web, ref: "1", overrides: {c: {h: {values: [{path: a, value: 1}]}}}}]`, "")
			must(t, err)
			adoption, err := Bundle(t.Context(), in, nil)
			must(t, err)
			got := said(adoption)
			if strings.Contains(got, "values = { app = { a = 1 } }") != c.wantValues || strings.Contains(got, "component {") == c.wantValues || adoption.Changes {
				t.Errorf("want values = %t in\n%s%q", c.wantValues, adoption.configuration, adoption.Warnings)
			}
		})
	}
}

func TestOnlyWhatCanBeMendedIsAWarning(t *testing.T) {
	const setsToken = "actions: {onDeploy: {before: [{cmd: x, setVariables: [{name: TOKEN}]}]}},"
	const takes = "variables: [{name: TOKEN, path: token}, {name: DOMAIN, path: domain}],"
	const text = `packages: [{name: web, repository: r.example/web, ref: "1", timeout: 5m, wait: true}]`
	const config = "{retries: 2, options: {log_level: debug}, variables: {gone: {x: y}}, shared: {unused: x, domain: %s}}"
	release := fact.Release{Namespace: "web", Name: "h"}
	for name, c := range map[string]struct{ domain, problem, want string }{
		"a correct adoption":     {domain: "a.example"},
		"a lost domain":          {domain: "b.example", want: "uds_package.web would still change release web/h: change domain"},
		"a release out of sight": {domain: "a.example", problem: "forbidden", want: "release web/h of web cannot be read, so its values were not compared: forbidden"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite()
			s.deploy(t, fact.ID{Name: "web"}, "oci://r.example/web:1", definition("web", "", setsToken, takes))
			s.setValues(t, release, map[string]any{"token": "t", "domain": "a.example"})
			if c.problem != "" {
				s.releases[release] = fact.LiveRelease{Problem: c.problem}
			}
			in, err := s.input(t, text, fmt.Sprintf(config, c.domain))
			must(t, err)
			adoption, err := Bundle(t.Context(), in, nil)
			must(t, err)

			if got := strings.Join(adoption.Warnings, "\n"); got != c.want {
				t.Errorf("got the warnings %q, want %q", got, c.want)
			}
			comments := squeezed(strings.ReplaceAll(string(adoption.configuration), "#", ""))
			for _, note := range []string{"timeout is not", "wait is not", "retries is not", "log_level is not", "gone is not", "unused is not", "values of release web/h"} {
				if !strings.Contains(comments, note) {
					t.Errorf("no note has %q in\n%s", note, adoption.configuration)
				}
			}
		})
	}
}

func TestAnUnknownSignatureIsVerified(t *testing.T) {
	s := newSite()
	s.deploy(t, fact.ID{Name: "web"}, "oci://r.example/web:1", definition("web", "", "", ""))
	s.sources["oci://r.example/web:1"].Files.Problem = "its files cannot be read"
	in, err := s.input(t, `packages: [{name: web, repository: r.example/web, ref: "1"}]`, "")
	must(t, err)
	adoption, err := Bundle(t.Context(), in, nil)
	must(t, err)
	if got := said(adoption); !strings.Contains(got, "set verify = false. signature_verification = { verify = true }") {
		t.Errorf("got %s", adoption.configuration)
	}
}

func TestSecretsByTheirLooks(t *testing.T) {
	for path, want := range map[string]bool{
		"db.password": true, "adminPassword": true, "tls.key": true, "s3.secretAccessKey": true, "sso.clientSecret": true,
		"api-token": true, "credentials.user": true, "stringData.anything": true,
		"tolerations.key": false, "topologyKey": false, "auth.existingSecret": false, "credentials.secretName": false,
		"tls.cert": true, "SIGNING_KEY": true, "bypass": false, "keycloak.host": false, "secretKeyRef.name": false,
	} {
		if isSecretPath(strings.Split(path, ".")...) != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
}

var pieces = []string{
	"a", "007", "1", "1e3", "0x1F", "true", "no", "null", "~", " ", "\n", "\n", "\t", "\r", "$", "%", "{", "}", "${", "%{", `"`, "'", `\`,
	",", ":", "#", "-", "*", "&", "[", "<", ".", "EOT", "for", "é", "世", "🦄", "\u2028", "${SHARED}", "${HIDDEN}",
}

type generator struct{ *rand.Rand }

func (g generator) text(from []string) string {
	var text strings.Builder
	for range g.IntN(5) {
		text.WriteString(from[g.IntN(len(from))])
	}
	return text.String()
}

func (g generator) value(depth int) any {
	switch g.IntN(5 + 2*min(depth, 1)) {
	case 0:
		return []any{true, false, 0, -7, 0.5, 1 << 40}[g.IntN(6)]
	case 5:
		list := []any{}
		for range g.IntN(3) {
			list = append(list, g.value(depth-1))
		}
		return list
	case 6:
		object := map[string]any{}
		for range g.IntN(3) {
			object[g.text(pieces[:len(pieces)-2])] = g.value(depth - 1)
		}
		return object
	default:
		return g.text(pieces)
	}
}

// Whatever the overrides hold, the guards find that the written block changes nothing, and the secret is not in it.
func TestSlowAnyValueSurvives(t *testing.T) {
	const rounds = 300
	asJSON := func(value any) string {
		text, err := json.Marshal(value)
		must(t, err)
		return string(text)
	}
	deployable := 0
	for seed := range uint64(rounds) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		s := newSite()
		s.deploy(t, fact.ID{Name: "web"}, "oci://r.example/web:1", definition("web", "", "", []string{"", mapsAll}[seed%2]))
		text := fmt.Sprintf(`packages: [{name: web, repository: r.example/web, ref: "1", overrides: {c: {h: {
  values: [{path: a, value: %s}, {path: 'b.c\.d', value: %s}, {path: "e[0].f", value: %s}],
  variables: [{name: hidden, path: g, sensitive: true}, {name: shared, path: b.h}]}}}}]`, asJSON(g.value(2)), asJSON(g.value(2)), asJSON(g.value(1)))
		config := fmt.Sprintf("shared: {shared: %s, hidden: %s}", asJSON(g.value(0)), asJSON(g.text(pieces)+"hunter2"))

		in, err := s.input(t, text, config)
		if err != nil {
			continue // UDS CLI could not have deployed it
		}
		entry := &in.Bundle.Packages[0]
		deployed, err := entry.Charts()[0].Resolve(in.Settings.Variables(entry, nil), nil)
		if err != nil {
			continue
		}
		deployable++
		s.setValues(t, fact.Release{Namespace: "web", Name: "h"}, deployed)

		adoption, err := Bundle(t.Context(), in, nil)
		if err != nil {
			t.Fatalf("seed %d: %v\n%s\n%s", seed, err, text, config)
		}
		if len(adoption.Warnings)+len(adoption.Notes) > 0 || adoption.Packages[0].Address == "" || strings.Contains(said(adoption), "hunter2") {
			t.Fatalf("seed %d: %q\nfrom %s\n%s%s", seed, adoption.Warnings, asJSON(deployed), adoption.configuration, adoption.secrets)
		}
	}
	if deployable < rounds/2 {
		t.Errorf("only %d of %d bundles could be deployed", deployable, rounds)
	}
}
