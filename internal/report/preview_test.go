package report

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tapguard/tapguard/internal/verdict"
)

// thirtyReleases is an upgrade in which most releases have nothing to show.
func thirtyReleases(text string) Report {
	logs := verdict.ReleaseChange{Release: "logs/logs", Action: verdict.Upgrade, Component: "logs"}
	for i := range 9 {
		logs.Values = append(logs.Values, verdict.ValueChange{Path: fmt.Sprint("added", i), Action: verdict.ValueAdded, After: "1"})
	}
	logs.Values = append(logs.Values,
		verdict.ValueChange{Path: "retention", Action: verdict.ValueChanged, Before: `"90d"`, After: `"1d"`},
		verdict.ValueChange{Path: text, Action: verdict.ValueRemoved, Before: "(sensitive value)"})
	core := verdict.Preview{Address: "uds_package.core", Action: "update", Package: "core", From: "1.1.0", To: "1.2.0", Releases: []verdict.ReleaseChange{
		{Release: "scanner/scanner", Action: verdict.Orphan},
		logs,
		{Release: "istio/gateway", Action: verdict.Upgrade, Problem: "it is damaged", Values: []verdict.ValueChange{{Path: ".", Action: verdict.ValueUnknown}}},
		{Release: "new/new", Action: verdict.Install, Values: logs.Values[:2]},
	}}
	for i := range 26 {
		core.Releases = append(core.Releases, verdict.ReleaseChange{Release: fmt.Sprint("same/", i), Action: verdict.Upgrade})
	}
	app := verdict.Preview{Address: "uds_package.app", Action: "create", Incomplete: "its source has not been read"}
	return Report{Previews: []verdict.Preview{app, core}, Notes: []string{"a note"}}
}

func TestAPreviewLeadsWithWhatIsLostAndFoldsTheRest(t *testing.T) {
	const want = `tf: preview: uds_package.core: update "core" 1.1.0 -> 1.2.0
  orphan    scanner/scanner (keeps running, no longer deployed)
  upgrade   logs/logs
              remove  tls.cert
              change  retention
              add     added0
              add     added1
              add     added2
              add     added3
              add     added4
              and 4 more: 4 add
  upgrade   istio/gateway (values unknown: it is damaged)
  install   new/new
  upgrade   26 releases (no value changes)

tf: preview: uds_package.app: create
  not all of its releases are known: its source has not been read

tf: note: a note
`
	if diff := cmp.Diff(want, written(t, thirtyReleases("tls.cert"), text)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestValuesAreShownOnlyOnRequest(t *testing.T) {
	for name, write := range map[string]func(Report, io.Writer) error{"text": text, "json": Formats["json"], "markdown": Formats["markdown"]} {
		r := thirtyReleases("tls.cert")
		plain := written(t, r, write)
		r.ShowValues = true
		shown := written(t, r, write)
		if strings.Contains(plain, "90d") || !strings.Contains(shown, "90d") || !strings.Contains(shown, "added8") {
			t.Errorf("%s:\n%s\nand with values:\n%s", name, plain, shown)
		}
	}
}

func TestAPathStaysText(t *testing.T) {
	r := thirtyReleases(hostile)
	if got := written(t, r, text); strings.ContainsAny(got, "\x1b\r\u202e") || strings.Contains(got, "\n::") || strings.Contains(got, "##[") {
		t.Errorf("%q", got)
	}
	for line := range strings.Lines(written(t, r, Formats["markdown"])) {
		if cells := strings.Count(line, "|") - strings.Count(line, `\|`); cells != 0 && cells != 4 || strings.Contains(line, "[a](b)") {
			t.Errorf("%q", line)
		}
	}
}

func TestPreviewsFitTheSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../docs/guard-report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	r := thirtyReleases("tls.cert")
	r.ShowValues = true
	text := written(t, r, Formats["json"])
	for changed, valid := range map[string]bool{text: true, strings.Replace(text, `"orphan"`, `"other"`, 1): false} {
		document, _ := jsonschema.UnmarshalJSON(strings.NewReader(changed))
		if err := schema.Validate(document); (err == nil) != valid {
			t.Errorf("valid %t: %v", valid, err)
		}
	}
}
