package check

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/inflight"
	"github.com/tapguard/tapguard/test/bed"
)

const noRecords = "alias-import-destroy/03-apply-destroy"

// pkg is a uds_package's strings, where "?" is unknown. A nil one is no object.
type pkg map[string]string

func from(source, namespace string) pkg {
	if name, version, short := strings.Cut(source, "-"); short && !strings.Contains(source, "/") {
		source = bed.Package(name, version)
	}
	return pkg{"source": source, "namespace": namespace, "architecture": "amd64", "id": "?", "name": "?"}
}

// as is the state that deploying it leaves.
func (p pkg) as(name string) pkg {
	state := maps.Clone(p)
	state["name"], state["id"] = name, strings.TrimPrefix(p["namespace"]+":"+name, ":")
	return state
}

func (p pkg) value() cty.Value {
	if p == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	values := map[string]cty.Value{}
	for name, s := range p {
		values[name] = cty.StringVal(s)
		if s == "?" {
			values[name] = cty.UnknownVal(cty.String)
		}
	}
	return cty.ObjectVal(values)
}

func planned(name, actions string, before, after pkg) string {
	planned := change.ValueOf(after.value())
	entry := map[string]any{"actions": strings.Split(actions, ","), "before": change.ValueOf(before.value()).Known, "after": planned.Known, "after_unknown": planned.Unknown}
	text, _ := json.Marshal(map[string]any{"address": "uds_package." + name, "mode": "managed", "type": "uds_package", "provider_name": "acme/uds", "change": entry})
	return string(text)
}

// judgeOf passes the changes before the prompt, under the rules, and returns their judge.
func judgeOf(t *testing.T, rules string, changes ...string) *inflight.Judge {
	t.Helper()
	plan := `{"format_version":"1.2","resource_changes":[` + strings.Join(changes, ",") + `]}`
	result, err := judgeJSON(t, verifierIn(t, "tap.hcl", rules), []byte(plan), Request{Applying: true, Hosted: func(string) bool { return true }})
	must(t, err)
	if result.Report.Blocked() {
		t.Fatalf("refused before the prompt: %+v", result.Report.Findings)
	}
	j, err := inflight.NewJudge(result.Briefing, os.Getenv)
	must(t, err)
	return j
}

// expect has a change judged. want matches its refusal, or is empty for a pass.
func expect(t *testing.T, j *inflight.Judge, before, after pkg, want string) inflight.Ruling {
	t.Helper()
	ruling := j.Admit(t.Context(), inflight.Change{Prior: before.value(), Planned: after.value()})
	if said := fmt.Sprint(ruling.Diagnostics); ruling.Refused != (want != "") || !regexp.MustCompile(want).MatchString(said) {
		t.Fatalf("%v to %v: refused %t, want %q in %s", before, after, ruling.Refused, want, said)
	}
	return ruling
}

func TestAnUnknownSourceIsJudgedInFlight(t *testing.T) {
	replay(t, "lifecycle/02-apply-create")
	deployed := from("podinfo-1.0.0", "").as("podinfo")
	waiver := "guard {\n allow \"component-dropped\" {\n address = \"uds_package.p\"\n reason = \"Tested.\"\n }\n}\n"
	for source, want := range map[string]string{"podinfo-2.0.0": "", "other-1.0.0": "name-mismatch", "gone-1": "source-unverified"} {
		expect(t, judgeOf(t, waiver, planned("p", "update", deployed, from("?", ""))), deployed, from(source, ""), want)
	}
}

func TestAChangeThatWasNotPlannedIsRefused(t *testing.T) {
	replay(t, noRecords)
	j := judgeOf(t, "", planned("p", "create", nil, from("podinfo-1.0.0", "")))
	expect(t, j, nil, from("other-1.0.0", ""), "not in the plan")
	expect(t, j, from("podinfo-1.0.0", "").as("podinfo"), nil, "not in the plan")
	expect(t, j, nil, pkg{"id": "?", "colour": "another provider's"}, "")
	expect(t, j, nil, from("podinfo-1.0.0", ""), "")
	expect(t, j, nil, from("podinfo-1.0.0", ""), "not in the plan")
}

// The first call fits both changes, and the second only the one that the first was taken for.
func TestCallsFindTheirChangesInAnyOrder(t *testing.T) {
	replay(t, noRecords)
	j := judgeOf(t, "", planned("a", "create", nil, from("podinfo-1.0.0", "?")), planned("b", "create", nil, from("?", "x")))
	expect(t, j, nil, from("podinfo-1.0.0", "x"), "")
	expect(t, j, nil, from("podinfo-1.0.0", "y"), "")

	j = judgeOf(t, "", planned("a", "create", nil, from("?", "?")), planned("b", "create", nil, from("podinfo-1.0.0", "x")))
	expect(t, j, nil, from("podinfo-1.0.0", "x"), "")
	expect(t, j, nil, from("podinfo-1.0.0", "x"), "(?s)duplicate-identity.*fits uds_package.a, and also uds_package.b")
}

func TestOfManyAtOnceOneGetsEachRelease(t *testing.T) {
	asked := replay(t, noRecords)
	const count, namespaces = 20, 5
	var changes []string
	for i := range count {
		changes = append(changes, planned(fmt.Sprintf("p[%d]", i), "create", nil, from("?", "?")))
	}
	j := judgeOf(t, "", changes...)
	asked()

	var wg sync.WaitGroup
	var admitted sync.Map
	for i := range count {
		wg.Go(func() {
			after := from("podinfo-1.0.0", fmt.Sprint("team", i%namespaces))
			ruling := j.Admit(t.Context(), inflight.Change{Prior: pkg(nil).value(), Planned: after.value()})
			if ruling.Refused {
				return
			}
			_, twice := admitted.LoadOrStore(after["namespace"], true)
			if twice {
				t.Errorf("%s was admitted twice", after["namespace"])
			}
			ruling.Done(after.as("podinfo").value())
		})
	}
	wg.Wait()
	for i := range namespaces {
		if _, ok := admitted.Load(fmt.Sprint("team", i)); !ok {
			t.Errorf("team%d was never admitted", i)
		}
	}
	if lists := slices.DeleteFunc(asked(), func(r string) bool { return r != "GET zarf/secrets" }); len(lists) != count {
		t.Errorf("the records were listed %d times", len(lists))
	}
}

func TestAFailedCreateFreesItsClaim(t *testing.T) {
	replay(t, noRecords)
	j := judgeOf(t, "", planned("a", "create", nil, from("?", "")), planned("b", "create", nil, from("?", "")))
	expect(t, j, nil, from("podinfo-1.0.0", ""), "").Done(cty.NilVal)
	expect(t, j, nil, from("podinfo-2.0.0", ""), "")
}

func TestBothHalvesOfAReplacement(t *testing.T) {
	old, moved := from("podinfo-1.0.0", "").as("podinfo"), from("podinfo-1.0.0", "x")
	gone := pkg(nil).value()

	replay(t, "lifecycle/02-apply-create")
	j := judgeOf(t, "", planned("p", "delete,create", old, from("podinfo-1.0.0", "")))
	expect(t, j, old, nil, "").Done(gone)
	expect(t, j, nil, from("podinfo-1.0.0", ""), "already-deployed") // this cluster never changes

	j = judgeOf(t, "", planned("p", "create,delete", old, from("podinfo-1.0.0", "?")))
	expect(t, j, nil, moved, "").Done(moved.as("podinfo").value())
	expect(t, j, old, nil, "").Done(gone)
}

// Two records share a release, which is fine as long as both are deleted.
func TestADeleteCountsOnTheOthersUntilTheyFail(t *testing.T) {
	replay(t, "alias-chartonly/02-apply-first")
	a, b := from("chartonly-1.0.0", "").as("chartonly"), from("chartonly-1.0.0", "").as("my-chartonly")
	j := judgeOf(t, "", planned("a", "delete", a, nil), planned("b", "delete", b, nil))
	expect(t, j, a, nil, "").Done(a.value())
	expect(t, j, b, nil, "shared-release")
}

func TestTheProviderGetsTheDigestThatWasChecked(t *testing.T) {
	replay(t, noRecords)
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	registry, err := bed.StartRegistry(t.Context(), "")
	must(t, err)
	defer registry.Close()
	after := from("oci://"+registry.Host+"/pk/podinfo:1.0.0", "")

	// Only the provider's own configuration allows HTTP here.
	change := inflight.Change{Prior: pkg(nil).value(), Planned: after.value(), Provider: cty.ObjectVal(map[string]cty.Value{"insecure_force_http": cty.True})}
	ruling := judgeOf(t, "", planned("p", "create", nil, from("?", ""))).Admit(t.Context(), change)
	if !regexp.MustCompile(`^` + regexp.QuoteMeta(after["source"]) + `@sha256:[0-9a-f]{64}$`).MatchString(ruling.Source) {
		t.Errorf("%+v", ruling)
	}

	t.Setenv("UDS_INSECURE_FORCE_HTTP", "true")
	j := judgeOf(t, "", planned("p", "create", nil, after))
	must(t, registry.Publish(t.Context(), "podinfo:2.0.0", "podinfo:1.0.0"))
	expect(t, j, nil, after, "source-changed")

	if file := expect(t, judgeOf(t, "", planned("p", "create", nil, from("?", ""))), nil, from("other-1.0.0", ""), ""); file.Source != "" {
		t.Errorf("a file is pinned to %s", file.Source)
	}
}

func TestNothingIsAdmittedAfterAnInterrupt(t *testing.T) {
	replay(t, noRecords)
	after := from("hook-1.0.0", "")
	j := judgeOf(t, "", planned("p", "create", nil, after))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if ruling := j.Admit(ctx, inflight.Change{Prior: pkg(nil).value(), Planned: after.value()}); !ruling.Refused {
		t.Errorf("%+v", ruling)
	}
}
