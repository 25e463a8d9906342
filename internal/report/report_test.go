package report

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tapguard/tapguard/internal/verdict"
)

// sample has a finding of each severity, with text in every field that others can choose.
func sample(text string) Report {
	at := verdict.Position{File: text + ".tf", Line: 3}
	return Report{Verified: 2, Deferred: 1, Cluster: &Cluster{Context: text, Server: "https://127.0.0.1:6443", UID: "5d1c"}, Findings: []verdict.Finding{
		{
			Check: "shared-release", Severity: verdict.Block, Summary: "summary of " + text, Detail: "Detail of " + text + ".",
			Address: "uds_package.p", Deposed: "0badc0de", Deployed: text, Source: text, Namespace: text, At: at,
			Effects: []verdict.Effect{{Kind: "record", Name: text, Before: "1.0.0", After: text}},
			Hints:   []verdict.Hint{{Text: "hint of " + text, HCL: "a = " + strings.ReplaceAll(text, "\n", " ")}, {Text: "or run:", Shell: "tf plan"}},
		},
		{Check: "unused-waiver", Severity: verdict.Warn, Summary: "a bare warning"},
		{Check: "import-replaces", Severity: verdict.Waived, Summary: "accepted", At: at, Waiver: &verdict.Waiver{Reason: text, At: at}},
	}}
}

const hostile = "é\x1b[2J\r\n::error::x ##[error] <b>@team</b> [a](b) `````|_u_ *s* 100%,\u202e\u0085"

func written(t *testing.T, r Report, write func(Report, io.Writer) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(r, &b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func text(r Report, w io.Writer) error { return r.WriteText(w, false) }

// TAPGUARD_TEST_UPDATE=1 rewrites the expected output.
func TestFormats(t *testing.T) {
	got := &txtar.Archive{}
	add := func(name string, r Report, write func(Report, io.Writer) error) {
		got.Files = append(got.Files, txtar.File{Name: name, Data: []byte(written(t, r, write))})
	}
	add("text", sample("web"), text)
	for _, format := range []string{"json", "sarif", "markdown", "github"} {
		add(format, sample("web"), Formats[format])
	}
	add("hostile text", sample(hostile), text)
	add("hostile markdown", sample(hostile), Formats["markdown"])
	add("hostile github", sample(hostile), Formats["github"])

	const golden = "testdata/formats.txtar"
	if os.Getenv("TAPGUARD_TEST_UPDATE") != "" {
		if err := os.WriteFile(golden, txtar.Format(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), string(txtar.Format(got))); diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestPassLine(t *testing.T) {
	cluster := &Cluster{Context: "prod", Server: "https://k8s"}
	for want, r := range map[string]Report{
		"": {Cluster: cluster},
		"tf: verified 1 package on context \"prod\" (https://k8s)\n":                     {Cluster: cluster, Verified: 1},
		"tf: verified 0 packages on https://k8s; 2 sources left for the apply to read\n": {Cluster: &Cluster{Server: "https://k8s"}, Deferred: 2},
	} {
		if got := written(t, r, text); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestColour(t *testing.T) {
	coloured := written(t, sample("web"), func(r Report, w io.Writer) error { return r.WriteText(w, true) })
	if !strings.HasPrefix(coloured, "tf: \x1b[1;31merror:\x1b[0m summary") {
		t.Errorf("%q", coloured)
	}
}

// The schema is closed here, so that a field that it does not describe fails.
func TestJSONMeetsItsSchema(t *testing.T) {
	published, err := os.ReadFile("../../docs/guard-report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	closed, err := jsonschema.UnmarshalJSON(bytes.NewReader(bytes.ReplaceAll(published, []byte(`"properties"`), []byte(`"additionalProperties": false, "properties"`))))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("report", closed); err != nil {
		t.Fatal(err)
	}
	for _, r := range []Report{{}, sample(hostile)} {
		document, _ := jsonschema.UnmarshalJSON(strings.NewReader(written(t, r, Formats["json"])))
		if err := compiler.MustCompile("report").Validate(document); err != nil {
			t.Error(err)
		}
	}
}

func TestEvents(t *testing.T) {
	var got []string
	for line := range strings.Lines(written(t, sample("web"), func(r Report, w io.Writer) error { return r.WriteEvents(w, "tofu.ui") })) {
		var e event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		got = append(got, strings.Join([]string{e.Type, e.Module, e.Level, string(e.Diagnostic.Severity), e.Message}, " "))
	}
	want := []string{
		"diagnostic tofu.ui error error Error: summary of web [shared-release]",
		"diagnostic tofu.ui warn warning Warning: a bare warning [unused-waiver]",
		"diagnostic tofu.ui warn warning Warning: waived: accepted [import-replaces]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestActions(t *testing.T) {
	root := t.TempDir()
	r, summary := sample("web"), filepath.Join(root, "summary")
	r.Dir, r.Checkout = filepath.Join(root, "envs", "prod"), root
	if os.MkdirAll(r.Dir, 0o700) != nil || os.WriteFile(summary, []byte("earlier"), 0o600) != nil {
		t.Fatal("cannot set up")
	}
	annotations := written(t, r, func(r Report, w io.Writer) error { return r.WriteActions(w, summary) })
	after, _ := os.ReadFile(summary)
	if !strings.HasPrefix(annotations, "::error file=envs/prod/web.tf,line=3,") || !strings.HasPrefix(string(after), "earlier\n## tapguard: refused") {
		t.Errorf("annotations:\n%s\nsummary:\n%s", annotations, after)
	}
}

func FuzzTextStaysText(f *testing.F) {
	f.Add(hostile)
	f.Add(strings.Repeat("\x0f", 4000))
	uncutMarkdown := func(r Report, w io.Writer) error {
		_, err := io.WriteString(w, r.markdown(math.MaxInt))
		return err
	}
	writers := map[string]func(Report, io.Writer) error{"text": text, "markdown": Formats["markdown"], "uncut markdown": uncutMarkdown, "github": Formats["github"]}
	f.Fuzz(func(t *testing.T, s string) {
		for name, write := range writers {
			got := written(t, sample("x"+s), write)
			mayBeCut := name == "markdown" // to fit, and then it has fewer lines on purpose
			if !mayBeCut && strings.Count(got, "\n") != strings.Count(written(t, sample("x"), write), "\n") {
				t.Errorf("%s has other lines:\n%s", name, got)
			}
			if strings.ContainsFunc(got, func(c rune) bool { return c != '\n' && !unicode.IsGraphic(c) }) || strings.Contains(got, "##[") {
				t.Errorf("%s is not printable: %q", name, got)
			}
		}
	})
}
