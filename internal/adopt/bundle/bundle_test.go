package bundle

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	header = "kind: UDSBundle\nmetadata: {name: b, version: '1'}\npackages:\n"
	web    = header + "  - name: web\n    path: pk\n    ref: 1.0.0\n"
)

func directory(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// resolved returns as JSON what the one chart of a bundle gets.
func resolved(dir string) (string, error) {
	b, err := Read(dir, "b.yaml")
	if err != nil {
		return "", err
	}
	config, err := ReadConfig(dir, "site/c.yaml")
	if err != nil {
		return "", err
	}
	p := &b.Packages[0]
	values, err := p.Charts()[0].Resolve(Settings{Config: *config}.Variables(p, nil), nil)
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(values)
	return string(text), err
}

func TestOverridesGiveWhatHelmGot(t *testing.T) {
	const config = `shared: {host: a.example, n: 3, zeros: "007", octal: 007, nothing: null, list: [x, {y: 1}], cert: cert.pem}`
	for overrides, want := range map[string]string{
		`values: [{path: a, value: "3"}, {path: b, value: "007"}, {path: c, value: "False"}, {path: d, value: 1.5}]`: `{"a":3,"b":"007","c":false,"d":"1.5"}`,
		`values: [{path: a, value: "null"}, {path: b, value: null}, {path: c, value: ""}]`:                           `{"a":null,"b":"\u003cnil\u003e","c":""}`,
		`values: [{path: a, value: "x,y"}, {path: b, value: 'x\y'}, {path: c, value: "{x}"}]`:                        `{"a":"x,y","b":"xy","c":["x"]}`,
		`values: [{path: a, value: {b: "3", c: [{d: 1.5}]}}]`:                                                        `{"a":{"b":"3","c":[{"d":1.5}]}}`,
		`values: [{path: 'a.b\.c', value: x}, {path: "l[1].k", value: y}]`:                                           `{"a":{"b.c":"x"},"l":[null,{"k":"y"}]}`,
		`values: [{path: a.b, value: scalar}, {path: a, value: {b: map, c: kept}}]`:                                  `{"a":{"b":"scalar","c":"kept"}}`,
		`values: [{path: a, value: "${host}/${UNSET}"}, {path: b, value: "${N}"}, {path: c, value: ["${N}"]}]`:       `{"a":"a.example/${UNSET}","b":3,"c":["3"]}`,
		`variables: [{name: zeros, path: a}, {name: octal, path: b}, {name: list, path: c}, {name: unset, path: d}]`: `{"a":"007","b":7,"c":["x",{"y":1}]}`,
		`variables: [{name: nothing, path: a, default: false}, {name: unset, path: b, default: "${HOST}"}]`:          `{"a":false,"b":"${HOST}"}`,
		`variables: [{name: n, path: a}], values: [{path: a, value: 1}]`:                                             `{"a":3}`,
		`variables: [{name: cert, path: a, type: file}, {name: u, path: b, type: file, default: own.pem}]`:           `{"a":"of the site\n","b":"3"}`,
		`valuesFiles: [one.yaml, two.yaml], values: [{path: c, value: 2}]`:                                           `{"a":{"second":2},"b":true,"c":2,"d":{"e":"x"}}`,
	} {
		got, err := resolved(directory(t, map[string]string{
			"b.yaml":        web + "    overrides: {c: {c: {" + overrides + "}}}\n",
			"site/c.yaml":   config,
			"site/cert.pem": "of the site\n",
			"own.pem":       "3",
			"one.yaml":      "a: {first: 1}\nb: yes\nc: 1\n",
			"two.yaml":      "a: {second: 2}\nd.e: x\n",
		}))
		if got != want || err != nil {
			t.Errorf("%s\ngot  %s, %v\nwant %s", overrides, got, err, want)
		}
	}
}

func TestPrecedence(t *testing.T) {
	p := &Package{Name: "web"}
	var s Settings
	exports := []Exports{{"first", map[string]string{"X": "imported"}}, {"second", map[string]string{"X": "exported"}}}
	for _, step := range []struct {
		want string
		add  func()
	}{
		{"exported", func() {}},
		{"imported", func() { p.Imports = []Import{{Name: "X", Package: "first"}} }},
		{"shared", func() { s.Config.Shared = map[string]any{"x": "shared"} }},
		{"own", func() { s.Config.Variables = map[string]map[string]any{"web": {"X": "own"}, "db": {"X": "other"}} }},
		{"env=1", func() { s.Environ = []string{"UDS_x=env=1", "X=other"} }},
		{"all", func() { s.Set = []string{"x=all", "db.x=other"} }},
		{"one", func() { s.Set = append([]string{"web.x=one"}, s.Set...) }},
	} {
		step.add()
		if got := s.Variables(p, exports)["X"].Text(); got != step.want {
			t.Errorf("X is %q, want %q", got, step.want)
		}
	}
}

func TestArchive(t *testing.T) {
	for want, p := range map[string]Package{
		"/b/pk/zarf-package-web-arm64-1.0.tar.zst":          {Name: "web", Path: "pk", Ref: "1.0@sha256:00"},
		"/zarf-package-web-arm64-1.0-registry1.tar.zst":     {Name: "web", Path: "../", Ref: "1.0", Flavor: "registry1"},
		"/elsewhere/zarf-init-arm64-v0.82.0.tar.zst":        {Name: "init", Path: "/elsewhere", Ref: "v0.82.0"},
		"/b/pk/zarf-package-podinfo-amd64-2.0.0-up.tar.zst": {Name: "web", Path: "pk/zarf-package-podinfo-amd64-2.0.0-up.tar.zst", Flavor: "x"},
	} {
		p.Field.dir = "/b"
		if got := p.Archive("arm64"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = web + "    overrides:\n      c:\n        c:\n          values:\n            - path: a\n              value: |\n                ünï\n                two\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":     clean,
		"BOM":       "\uFEFF" + clean,
		"CRLF":      strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":    utf16,
		"markers":   "# a comment\n---\n" + clean + "...\n",
		"directive": "%YAML 1.2\n---\n" + clean,
	} {
		got, err := resolved(directory(t, map[string]string{"b.yaml": text, "site/c.yaml": "# nothing\n"}))
		if want := `{"a":"ünï\ntwo\n"}`; got != want || err != nil {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	const chart = web + "    overrides:\n      c:\n        c:\n"
	levels := []string{"a0: &a0 [x, x, x, x, x, x, x, x]\n"}
	for i := range 8 {
		levels = append(levels, fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8)))
	}
	bomb := strings.Join(levels, "")
	for _, c := range []struct{ bundle, config, want string }{
		{"", "", "b.yaml: it lists no packages"},
		{"packages: hunter2", "", "b.yaml:1: "},
		{header + "  - {name: [hunter2], path: p, ref: r}", "", "b.yaml:4: a string is expected here"},
		{header + "  - {name: web, path: p}", "", "b.yaml:4: packages[0]: it has no ref"},
		{web + "    repository: r", "", "packages[0]: it needs either a repository or a path"},
		{web + "    timeout: soon", "", `b.yaml:7: packages[0].timeout: "soon" is not a duration`},
		{web + "    ref: 2", "", "b.yaml:7: it is not valid YAML: mapping key already defined"},
		{web + "    imports: [{name: X, package: db}]", "", `packages[0].imports[0]: no earlier package "db" exports X`},
		{web + "    keylessVerification: {certificateIdentity: me}", "", "keylessVerification: it needs one identity and one issuer"},
		{"k\x00i\x00", "", "b.yaml: it is not text in UTF-8"},
		{strings.ReplaceAll("# a\n# b\n"+web+"    timeout: soon", "\n", "\r\n"), "", "b.yaml:9: packages[0].timeout"},
		{web + strings.Repeat("#\n", maxFileSize), "", "b.yaml: it is larger than the limit of 1 MiB"},
		{web + bomb, "", "b.yaml: it is past the limit"},
		{chart + "          valuesFiles: [gone.yaml]", "", "b.yaml:10: packages[0].overrides.c.c.valuesFiles[0]: gone.yaml: no such file"},
		{chart + "          values: [{path: 'a[x]', value: hunter2}]", "", `overrides.c.c.values[0]: Helm cannot set "a[x]"`},
		{chart + "          variables: [{name: k, path: a, type: file}]", "shared: {k: hunter2}", "the file that site/c.yaml:1: shared.k names cannot be read"},
		{web, "shared:\n  a: *hunter2", "site/c.yaml:2: it is not valid YAML: could not find alias"},
		{web, "shared:\n  a: |hunter2\n", "site/c.yaml:2: it is not valid YAML"},
		{web, "shared:\n  a: \"hunter2\n", "site/c.yaml:2: it is not valid YAML"},
		{web, "variables:\n  web: hunter2", "site/c.yaml:2: "},
		{web, "shared:\n  a:\u00a0hunter2", "site/c.yaml:2: it is not valid YAML: a no-break space"},
		{web, "varibles: {}", "site/c.yaml:1: varibles: a UDS configuration has only"},
		{web, "shared:\n  A: hunter2\n  a: b", "site/c.yaml:3: shared.a: A is the same variable"},
	} {
		_, err := resolved(directory(t, map[string]string{"b.yaml": c.bundle, "site/c.yaml": c.config}))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}

// UDS CLI deploys each of these, with these values.
func TestOddFilesGiveWhatTheyGaveUDSCLI(t *testing.T) {
	const chart = web + "    overrides:\n      c:\n        c:\n"
	const fromFile, fromConfig = chart + "          valuesFiles: [v.yaml]\n", chart + "          variables: [{name: x, path: a}]\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, c := range map[string]struct{ bundle, config, values, want string }{
		"a key twice in a values file": {bundle: fromFile, values: "a: {b: 1}\na: {c: 2}\n", want: `{"a":{"c":2}}`},
		"two merge keys":               {bundle: fromFile, values: "x: &x {b: 1}\nz: &z {c: 2}\na:\n  <<: *x\n  <<: *z\n", want: `{"a":{"b":1,"c":2},"x":{"b":1},"z":{"c":2}}`},
		"a second document of values":  {bundle: fromFile, values: "a: 1\n---\nb: 2\n", want: `{"a":1}`},
		"a second document":            {bundle: fromConfig + "---\nkind: Other\n", config: "shared: {x: 1}\n---\nshared: {x: 2}\n", want: `{"a":1}`},
		"a comment in Latin-1":         {bundle: "# caf\xe9\n" + fromConfig, config: "# caf\xe9\nshared: {x: 1}", want: `{"a":1}`},
		"one value in two spellings":   {bundle: fromConfig, config: "shared: {x: 1, X: 1}", want: `{"a":1}`},
		"a flag in the configuration":  {bundle: fromConfig, config: "resume: true\nshared: {x: 1}", want: `{"a":1}`},
		"quoted lines":                 {bundle: fromConfig, config: "shared:\n  x: \"one\n    two\"\n", want: `{"a":"one two"}`},
		"quoted lines with CRLF":       {bundle: fromConfig, config: crlf("shared:\n  x: \"one\n    two\"\n"), want: `{"a":"one\ntwo"}`},
		"quoted values with CRLF":      {bundle: fromFile, values: crlf("a: \"one\n  two\"\n"), want: `{"a":"one two"}`},
	} {
		got, err := resolved(directory(t, map[string]string{"b.yaml": c.bundle, "site/c.yaml": c.config, "v.yaml": c.values}))
		if got != c.want || err != nil {
			t.Errorf("%s: got %s, %v\nwant %s", name, got, err, c.want)
		}
	}
}

func TestBadValuesFileIsNamed(t *testing.T) {
	for values, want := range map[string]string{
		"a: 1\nb: \"hunter2\n": "valuesFiles[0]: v.yaml:3: it is not valid YAML: found unexpected end of stream",
		"a: *hunter2":          "v.yaml: it does not hold a map of Helm values",
		"[hunter2]":            "v.yaml: it does not hold a map of Helm values",
		"# caf\xe9":            "v.yaml: it is not text in UTF-8",
		"a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200): "v.yaml: it is past the limit",
	} {
		_, err := resolved(directory(t, map[string]string{"b.yaml": web + "    overrides: {c: {c: {valuesFiles: [v.yaml]}}}", "v.yaml": values}))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestInsecure(t *testing.T) {
	for written, want := range map[string]bool{"true": true, `"true"`: true, "1": true, "false": false, `"false"`: false, "yes": false, "": false} {
		config, err := parseConfig(file{text: []byte("options:\n  insecure: " + written + "\n")})
		if err != nil {
			t.Fatal(err)
		}
		if (Settings{Config: *config}).Insecure() != want {
			t.Errorf("insecure: %s is not %t", written, want)
		}
	}
}

func TestIgnoredFieldsAreKept(t *testing.T) {
	text := web + "    optional-components: [a]\n    overrides: {c: {c: {values: [{path: a, value: {b: 1}, vaule: 2}]}}}\nextra: 1\n---\nmore: 1\n"
	b, err := Read(directory(t, map[string]string{"b.yaml": text}), "b.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var fields []Field
	for _, ignored := range b.Ignored {
		fields = append(fields, ignored.Field)
	}
	const want = "[b.yaml:11 b.yaml:7: packages[0].optional-components b.yaml:8: packages[0].overrides.c.c.values[0].vaule b.yaml:9: extra]"
	if got := fmt.Sprint(fields); got != want {
		t.Errorf("got %s", got)
	}
}

// FuzzRead holds that any two files give values or an error that names a file, and never a panic.
func FuzzRead(f *testing.F) {
	f.Add(web+"    overrides: {c: {c: {values: [{path: 'a\\.b[0].c', value: '${X}'}], variables: [{name: x, path: d, default: [1]}]}}}\n", "shared: {x: 1}")
	f.Add(header+"  - &p {name: a, repository: r, ref: !!str 1, exports: [{name: X}]}\n  - <<: *p\n    imports: [{name: X, package: a}]\n", "variables:\n  a:\n    ? x\n    : |\n      y\n")
	f.Fuzz(func(t *testing.T, bundleText, configText string) {
		dir := t.TempDir()
		named := func(err error) bool {
			if err != nil && !strings.HasPrefix(err.Error(), "file") {
				t.Errorf("the error names no file: %v", err)
			}
			return err != nil
		}
		root := Field{file: "file", dir: dir}
		b, err := parse(file{[]byte(bundleText), root})
		if named(err) {
			return
		}
		config, err := parseConfig(file{[]byte(configText), root})
		if named(err) {
			return
		}
		_, err = helmValues(file{[]byte(configText), root})
		named(err)
		for _, p := range b.Packages {
			for _, chart := range p.Charts() {
				_, err := chart.Resolve(Settings{Config: *config}.Variables(&p, nil), nil)
				named(err)
			}
		}
	})
}
