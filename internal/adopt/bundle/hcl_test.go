package bundle

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	hclHeader = "uds { bundle_api_version = \"uds.dev/v1alpha1\" }\nmetadata { name = \"b\" }\n"
	hclWeb    = hclHeader + "package \"web\" {\n  source = \"web.tar.zst\"\n  values_files = [\"v.yaml\"]\n}\n"
)

// readFiles reads b/bundle.uds.hcl and c.hcl. The files that are not given are those of a bundle with one package, and empty.
func readFiles(t *testing.T, given map[string]string, set ...string) (*Bundle, Settings, error) {
	t.Helper()
	files := map[string]string{"b/bundle.uds.hcl": hclWeb, "b/v.yaml": "", "c.hcl": ""}
	maps.Copy(files, given)
	return ReadHCL(HCLDeployment{Dir: directory(t, files), Bundle: "b/bundle.uds.hcl", Config: "c.hcl", Set: set, Architecture: "arm64"})
}

// valuesOf returns as JSON what the first package gets.
func valuesOf(t *testing.T, files map[string]string, set ...string) (string, error) {
	t.Helper()
	b, settings, err := readFiles(t, files, set...)
	if err != nil {
		return "", err
	}
	values, err := settings.Values(&b.Packages[0], nil)
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(values)
	return string(text), err
}

func TestHCLBundle(t *testing.T) {
	b, _, err := readFiles(t, map[string]string{"b/key.pub": "KEY\n", "b/bundle.uds.hcl": hclHeader + `
locals { image = "${local["registry"].host}/web" }
locals { registry = { host = "r.example" } }
package "web" {
  source     = "${local.image}:1"
  depends_on = [package.db, package.init]
  retries    = 2
  signature_verification { public_key = file("key.pub") }
}
package "init" {
  source = "oci://r.example/init:1"
  signature_verification { verify = false }
}
package "db" {
  source              = "pk/db-${sys.arch}.tar.zst"
  namespace           = "team-a"
  optional_components = [for name in ["a", "b"] : "with-${name}"]
  depends_on          = [package.init]
  signature_verification {
    keyless {
      certificate_identity    = "me"
      certificate_oidc_issuer = "them"
    }
  }
}
`})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range b.Packages {
		var after []string
		for _, earlier := range p.After {
			after = append(after, earlier.Name)
		}
		got = append(got, fmt.Sprintf("%s %q %q %s %s %q %t %t", p.SourceField(), p.Reference(), p.Namespace, p.OptionalComponents, after, p.PublicKey, p.Keyless != nil, p.Unverified))
	}
	got = append(got, strings.TrimPrefix(b.Packages[1].Archive(""), b.Field.dir), b.Ignored[0].Field.String())
	const want = `b/bundle.uds.hcl:13: package.init.source "oci://r.example/init:1" "" [] [] "" false true
b/bundle.uds.hcl:17: package.db.source "" "team-a" [with-a with-b] [init] "" true false
b/bundle.uds.hcl:7: package.web.source "oci://r.example/web:1" "" [] [db init] "KEY\n" false false
/pk/db-arm64.tar.zst
b/bundle.uds.hcl:9: package.web.retries`
	if text := strings.Join(got, "\n"); text != want || len(b.Ignored) != 1 {
		t.Errorf("got\n%s\nand %v", text, b.Ignored)
	}
}

func TestTheConfigurationsOptions(t *testing.T) {
	b, settings, err := readFiles(t, map[string]string{
		"b/bundle.uds.hcl": strings.Replace(hclWeb, "web.tar", "${sys.arch}.tar", 1),
		"c.hcl":            "options {\n  architecture = \"amd64\"\n  plain_http = true\n  concurrency = 2\n}\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(b.Packages[0].Source, settings.Options(), settings.Config.Ignored)
	if want := "amd64.tar.zst{amd64 true false} [{c.hcl:4: options.concurrency " + ownSetting + "}]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestABlockOfVariablesSetsNone(t *testing.T) {
	b, settings, err := readFiles(t, map[string]string{"c.hcl": "variables {\n  a = 1\n}\n"})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(settings.Variables(&b.Packages[0], nil), settings.Config.Ignored)
	if want := "map[] [{c.hcl:1: variables it is written as a block, and UDS CLI reads only variables = ...}]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestIsReference(t *testing.T) {
	for source, want := range map[string]bool{
		"oci://r/web:1": true, "r.example/web:1": true, "localhost/web": true, "localhost:5000/web@sha256:00": true,
		"web.tar.zst": false, "./a.b/web": false, "../web": false, "/a.b/web": false, "v1.0/web.tar.zst": false, "pk/web": false, "https://r.example/web": false,
	} {
		if isReference(source) != want {
			t.Errorf("%s: want %t", source, want)
		}
	}
}

func TestValuesFilesGiveWhatZarfGot(t *testing.T) {
	const defaults = `variables = { n = 2, host = "a.example", db = { user = "u", port = 1 }, list = [1, 2] }`
	const config = `variables = { n = 3, db = { port = 5432 }, list = ["x"], text = "007", cert = file("cert.pem") }`
	for values, want := range map[string]string{
		"a: {{ .vars.n }}\nb: \"{{ .vars.n }}\"\nc: {{ .vars.host }}":      `{"a":3,"b":"3","c":"a.example"}`,
		"a: {{ .vars.db.user }}-{{ .vars.db.port }}":                       `{"a":"u-5432"}`,
		"a:\n{{- range .vars.list }}\n  - {{ . }}\n{{- end }}":             `{"a":["x"]}`,
		"a: {{ .vars.text }}\nb: {{ printf \"%q\" .vars.cert }}":           `{"a":7,"b":"line\n"}`,
		"{{ with index .vars \"unset\" }}a: 1{{ end }}":                    `{}`,
		"a: yes\nb: null\nc: 1.5\nd: 9007199254740993\n1: x":               `{"1":"x","a":"yes","b":null,"c":1.5,"d":9007199254740993}`,
		"a: {{ .vars.typed }}\nb: {{ .vars.plain }}\nc: {{ .vars.obj.k }}": `{"a":8,"b":"a b","c":true}`,
	} {
		files := map[string]string{"b/defaults.uds.hcl": defaults, "c.hcl": config, "cert.pem": "line\n", "b/v.yaml": values}
		if got, err := valuesOf(t, files, "typed=008", "plain= a b", "obj={k = true}"); got != want || err != nil {
			t.Errorf("%s\ngot  %s, %v\nwant %s", values, got, err, want)
		}
	}
}

func TestLaterValuesFilesAreMerged(t *testing.T) {
	got, err := valuesOf(t, map[string]string{
		"b/bundle.uds.hcl": strings.Replace(hclWeb, `"v.yaml"`, `"v.yaml", "w.yaml"`, 1),
		"b/v.yaml":         "a: {b: 1, c: [1], d: '{{ with no variables, this is no template }}'}",
		"b/w.yaml":         "a: {c: [2]}",
	})
	if want := `{"a":{"b":1,"c":[2],"d":"{{ with no variables, this is no template }}"}}`; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestZarfGetsTheScalars(t *testing.T) {
	b, settings, err := readFiles(t, map[string]string{
		"b/defaults.uds.hcl": `variables = { big = 1e6, Host = "a", token = sensitive("x"), same = 1 }`,
		"c.hcl":              `variables = { on = true, list = [1], map = { a = 1 }, host = "b", token = "y", SAME = "1" }`,
	}, "on=false")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for name, v := range settings.Variables(&b.Packages[0], nil) {
		got[name] = fmt.Sprint(v.Text(), " ", v.Sensitive, v.Conflict != nil)
	}
	const want = "map[BIG:1000000 false false HOST:b false true ON:false false false SAME:1 false false TOKEN:y true false]"
	if fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func TestHCLAsPeopleSaveIt(t *testing.T) {
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for name, save := range map[string]func(string) string{
		"clean":   func(text string) string { return text },
		"BOM":     func(text string) string { return "\uFEFF" + text },
		"CRLF":    strings.NewReplacer("\n", "\r\n").Replace,
		"UTF-16":  utf16,
		"Latin-1": func(text string) string { return "# caf\xe9\n" + text },
	} {
		got, err := valuesOf(t, map[string]string{
			"b/bundle.uds.hcl":   save(hclWeb),
			"b/defaults.uds.hcl": save("variables = {\n\ta = \"ünï\"\n}\n"),
			"c.hcl":              save("variables = {\n  b = 2\n}\n"),
			"b/v.yaml":           save("a: {{ .vars.a }}\nb: |\n  {{ .vars.b }}\n"),
		})
		if want := `{"a":"ünï","b":"2\n"}`; got != want || err != nil {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestBadHCLIsNamed(t *testing.T) {
	const bundle, defaults, config, values = "b/bundle.uds.hcl", "b/defaults.uds.hcl", "c.hcl", "b/v.yaml"
	db := func(body string) string {
		return hclWeb + "package \"db\" {\n  source = \"db.tar.zst\"\n" + body + "\n}\n"
	}
	var locals strings.Builder
	for i := range 40 {
		fmt.Fprintf(&locals, "  a%d = \"${local.a%d}${local.a%[2]d}\"\n", i+1, i)
	}
	doubling := "locals {\n  a0 = \"xxxxxxxx\"\n" + locals.String()
	for _, c := range []struct{ name, text, want string }{
		{bundle, "", "b/bundle.uds.hcl: it has no package block"},
		{bundle, "kind: UDSBundle", "b/bundle.uds.hcl:1: it is not valid HCL"},
		{bundle, strings.Replace(hclWeb, "v1alpha1", "v2", 1), `bundle.uds.hcl:1: uds.bundle_api_version: it is "uds.dev/v2"`},
		{bundle, hclHeader + "package \"web\" {\n}\n", `bundle.uds.hcl:3: package.web: The argument "source" is required`},
		{bundle, db("namespace = [1]"), "bundle.uds.hcl:9: package.db.namespace: Unsuitable value: string required"},
		{bundle, db("namespace = hunter2"), "bundle.uds.hcl:9: package.db.namespace: it cannot be worked out: Unknown variable"},
		{bundle, db(`namespace = upper("hunter2")`), "package.db.namespace: it cannot be worked out: Call to unknown function"},
		{bundle, db(`values_files = ["v.yaml",` + "\n" + `"gone.yaml"]`), "bundle.uds.hcl:10: package.db.values_files[1]: gone.yaml: no such file"},
		{bundle, db(`depends_on = ["web"]`), "package.db.depends_on: it must be a list such as"},
		{bundle, db("depends_on = [package.wbe]"), `package.db.depends_on: the bundle has no package "wbe"`},
		{bundle, db("depends_on = [package.db]"), "package.db.depends_on: the package depends on itself"},
		{bundle, db("signature_verification { verfy = false }"), `package.db.signature_verification.verfy: An argument named "verfy" is not expected`},
		{bundle, db("signature_verification {\nkeyless {}\n}"), "bundle.uds.hcl:10: package.db.signature_verification.keyless: it needs one identity"},
		{bundle, strings.Replace(db(""), `"db"`, `"web"`, 1), "bundle.uds.hcl:7: package.web: an earlier package has the same name"},
		{bundle, hclWeb + "locals {\n  a = local.b\n  b = local.a\n}", "bundle.uds.hcl:8: locals.a: it depends on itself"},
		{bundle, hclWeb + "locals { a = local.b }", `bundle.uds.hcl:7: locals.a: there is no local "b"`},
		{bundle, hclWeb + "locals { a = 1 }\nlocals { a = 2 }", "bundle.uds.hcl:8: locals.a: a local must be an argument with a name of its own"},
		{bundle, hclWeb + doubling + "}", "it is past the limit of 16 MiB"},
		{bundle, db("namespace = 1e99999"), "package.db.namespace: it is past the limit"},
		{defaults, "options {}", `b/defaults.uds.hcl:1: options: Blocks of type "options" are not expected`},
		{config, "variables = {\n  a = \"hunter2\n}", "c.hcl:2: it is not valid HCL"},
		{config, "variables = {\n  a = hunter2\n}", "c.hcl:2: variables.a: it cannot be worked out"},
		{config, "variables = {\n  a = { b = null }\n}", "c.hcl:2: variables.a: it holds a null"},
		{config, `variables = { a = file("hunter2") }`, "c.hcl:1: variables.a: the file that it names cannot be read: no such file"},
		{config, `variables = { a = {x = 1}["hunter2"] }`, "c.hcl:1: variables.a: it cannot be worked out"},
		{config, `variables = "hunter2"`, "c.hcl:1: variables: an object is expected"},
		{config, "variables = " + strings.Repeat("[", 200), "c.hcl:1: it is past the limit of 100 levels"},
		{config, "variables = " + strings.Repeat("!", 20_000), "c.hcl:1: it is past the limit"},
		{config, "variables = " + strings.Repeat("[for a in [1, 2, 3, 4, 5, 6, 7, 8] : ", 30) + "1" + strings.Repeat("]", 30), "it is past the limit of 16 MiB"},
		{values, "a: 1\nb: {{ .vars.unset }}", "v.yaml:2: the template fails at .vars.unset"},
		{values, "{{ range .vars.secret }}{{ end }}", "v.yaml:1: the template fails at .vars.secret"},
		{values, `{{ eq "hunter2" 1 }}`, "v.yaml:1: the template fails at an expression"},
		{values, "a: 1\nb: {{ .vars.secret | quote }}", "v.yaml:2: it is not a valid Go template"},
		{values, "a: *{{ .vars.secret }}", "v.yaml (with its variables filled in):1: it is not valid YAML"},
		{values, "{{ range 2000000 }}x{{ end }}", "v.yaml: with its variables filled in, it is larger than the limit"},
		{values, "- hunter2", "v.yaml:1: "},
		{values, "a: .inf", "v.yaml: it holds a value such as .inf"},
	} {
		_, err := valuesOf(t, map[string]string{c.name: c.text}, "secret=hunter2")
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}

	_, err := valuesOf(t, nil, `a="hunter2`)
	if err == nil || !strings.HasPrefix(err.Error(), "-set a: its value is not valid HCL") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestTheFormatsDoNotMix(t *testing.T) {
	dir := directory(t, map[string]string{"b.hcl": hclWeb, "v.yaml": "", "c.hcl": "", "c.yaml": ""})
	if _, _, err := ReadHCL(HCLDeployment{Dir: dir, Bundle: "b.hcl", Config: "c.yaml"}); err == nil || !strings.Contains(err.Error(), "takes a configuration in HCL") {
		t.Errorf("got %v", err)
	}
	if _, err := ReadConfig(dir, "c.hcl"); err == nil || !strings.Contains(err.Error(), "takes a configuration in YAML") {
		t.Errorf("got %v", err)
	}
}

// FuzzReadHCL holds that any three files give values or an error that names a file, and never a panic.
func FuzzReadHCL(f *testing.F) {
	f.Add(hclHeader+"locals { a = [for x in [1] : \"${x}-${sys.arch}\"] }\npackage \"a\" {\nsource = local.a[0]\ndepends_on = [package.b]\n}\n"+
		"package \"b\" {\nsource = \"r.example/b:1\"\nsignature_verification { verify = false }\n}\n",
		"options { plain_http = true }\nvariables = { a = sensitive({ b = [1, \"x\"] }), c = true ? 1 : 2, d = <<-E\n  %{ if true }x%{ endif }\n  E\n}\n",
		"a: {{ .vars.c }}\nb:\n{{- range .vars.a.b }}\n  - {{ printf \"%v\" . }}\n{{- end }}\n")
	f.Fuzz(func(t *testing.T, bundleText, configText, valuesText string) {
		root := Field{file: "file", dir: t.TempDir()}
		named := func(err error) {
			if err != nil && !strings.HasPrefix(err.Error(), "file") {
				t.Errorf("the error names no file: %v", err)
			}
		}
		_, err := parseHCLBundle(file{[]byte(bundleText), root}, "amd64")
		named(err)

		var s Settings
		named(s.addDefaults(file{[]byte(configText), root}))
		named(s.addConfig(file{[]byte(configText), root}))
		p := &Package{Source: "web.tar.zst", valuesFiles: []file{{[]byte(valuesText), root}}}
		s.Variables(p, nil)
		_, err = s.Values(p, nil)
		named(err)
	})
}
