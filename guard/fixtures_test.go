package guard_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/zarf"
	"github.com/tapguard/tapguard/test/bed"
)

const (
	uds = "registry.opentofu.org/defenseunicorns/uds"
	uid = "5d1c"
)

// Files of the bed's data that hold the records of these deployments.
const (
	podinfo          = "records/canonical-podinfo-1.0.0"
	podinfoExtra     = "recorded/lifecycle/02-apply-create.secrets"
	podinfoTeamA     = "recorded/namespace/02-apply-create.secrets"
	podinfoTeamB     = "recorded/namespace/04-apply-change-ns.secrets"
	podinfoSaysOther = "records/mismatch-podinfo-says-other"
	aliasPodinfo     = "records/alias-my-podinfo-1.0.0"
	aliasTeamA       = "records/alias-my-podinfo-team-a"
	aliasChartonly   = "records/alias-my-chartonly-1.0.0"
	bothChartonly    = "recorded/alias-chartonly/02-apply-first.secrets"
	other            = "recorded/file-swapped/02-apply-swapped.secrets"
)

func load(t *testing.T, name string, into any) {
	t.Helper()
	data, err := os.ReadFile(bed.Data(name + ".json"))
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// clusterWith returns a cluster that holds the Secrets of the files, each a Secret or a list.
func clusterWith(t *testing.T, files ...string) guard.Cluster {
	t.Helper()
	type secret struct {
		Metadata struct{ Name string }
		Data     map[string][]byte
	}
	cluster := guard.Cluster{UID: uid, Reached: true}
	for _, file := range files {
		var content struct {
			secret
			Items []secret
		}
		load(t, file, &content)
		for _, s := range append(content.Items, content.secret) {
			if s.Metadata.Name == "" {
				continue
			}
			cluster.Records = append(cluster.Records, recordOf(t, s.Metadata.Name, s.Data["data"]))
		}
	}
	return cluster
}

// recordOf passes a Secret's data through the type that tf decodes, so that a fixture has no field that tf would lose.
func recordOf(t *testing.T, secret string, data []byte) guard.Record {
	t.Helper()
	var decoded fact.Record
	decodeErr := json.Unmarshal(data, &decoded)
	kept, encodeErr := json.Marshal(decoded)
	record := guard.Record{Secret: secret}
	if err := errors.Join(decodeErr, encodeErr, json.Unmarshal(kept, &record)); err != nil {
		t.Fatal(err)
	}
	return record
}

// readSources reads what the plan needs from the bed's packages, which it names in full or as NAME-VERSION.
func readSources(t *testing.T, in guard.Input) map[string]guard.Source {
	t.Helper()
	sources := map[string]guard.Source{}
	for _, d := range guard.Needs(in).Deployments {
		location := zarf.Location{File: bed.Data("packages", path.Base(d.Source))}
		if name, version, _ := strings.Cut(d.Source, "-"); !strings.Contains(d.Source, "/") {
			location.File = bed.Package(name, version)
		}
		switch outcome := new(zarf.SourceReader).ReadAll(t.Context(), []zarf.Location{location}, nil)[location]; {
		case d.Source == "":
			sources[d.Address] = guard.Source{Pending: true}
		case outcome.Err != nil:
			sources[d.Address] = guard.Source{Problem: outcome.Err.Error(), Absent: zarf.IsAbsent(outcome.Err)}
		default:
			sources[d.Address] = guard.Source{Package: outcome.Package}
		}
	}
	return sources
}

// A scenario is a plan on a cluster. By default it has been refreshed and is about to be applied.
type scenario struct {
	name     string
	recorded string // a plan in the bed's recordings, or else
	changes  []change
	cluster  []string
	with     []option
	want     []string // "SEVERITY CHECK NAME" for each finding, where NAME is the address without its type
	says     []string // parts of the findings' text
	saysNot  []string
}

type option func(*guard.Input)

func planning(in *guard.Input)    { in.Applying = false }
func noRefresh(in *guard.Input)   { in.Refreshed = false }
func unreachable(in *guard.Input) { in.Cluster = guard.Cluster{Problem: "no answer"} }

func pinnedTo(uid string) option { return func(in *guard.Input) { in.Policy.ClusterUID = uid } }

func stampedOn(uid string) option { return func(in *guard.Input) { in.Stamp.ClusterUID = uid } }

// sourceIs stands in for what was read of the source of uds_package.p.
func sourceIs(s guard.Source) option {
	return func(in *guard.Input) { in.Sources["uds_package.p"] = s }
}

func waiving(check, address string) option {
	return func(in *guard.Input) {
		in.Policy.Waivers = append(in.Policy.Waivers, guard.Waiver{Check: check, Address: address, Reason: "Tested."})
	}
}

func (s scenario) input(t *testing.T) guard.Input {
	t.Helper()
	in := guard.Input{Plan: &tfjson.Plan{}, Applying: true, Refreshed: true, Cluster: clusterWith(t, s.cluster...)}
	if s.recorded != "" {
		load(t, "recorded/"+s.recorded+".plan", in.Plan)
	}
	for _, c := range s.changes {
		in.Plan.ResourceChanges = append(in.Plan.ResourceChanges, c.ResourceChange)
	}
	in.Sources = readSources(t, in)
	for _, apply := range s.with {
		apply(&in)
	}
	return in
}

func run(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(strings.TrimSpace(s.recorded+" "+s.name), func(t *testing.T) {
			var got, text []string
			for _, f := range guard.Check(s.input(t)).Findings {
				got = append(got, strings.TrimSpace(f.Severity.String()+" "+f.Check+" "+strings.ReplaceAll(f.Address, "uds_package.", "")))
				text = append(text, f.Summary, f.Detail, f.Deployed, f.Source, f.Namespace)
				for _, e := range f.Effects {
					text = append(text, strings.Join([]string{e.Kind, e.Name, e.Before, e.After}, " | "))
				}
				for _, h := range f.Hints {
					text = append(text, h.Text, h.HCL, h.Shell)
				}
			}
			said := strings.Join(text, "\n")
			if diff := cmp.Diff(s.want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("findings (-want +got):\n%s\n%s", diff, said)
			}
			for _, part := range s.says {
				if !strings.Contains(said, part) {
					t.Errorf("no %q in:\n%s", part, said)
				}
			}
			for _, part := range s.saysNot {
				if strings.Contains(said, part) {
					t.Errorf("%q in:\n%s", part, said)
				}
			}
		})
	}
}

func list(items ...string) []string { return items }

// A change is an entry of resource_changes, in the shape that the recordings show.
type change struct{ *tfjson.ResourceChange }

type attributes = map[string]any

// planned makes a change of the package id, if any, to source, if any. The actions are separated by commas.
func planned(actions, name, id, source string) change {
	c := &tfjson.Change{}
	for action := range strings.SplitSeq(actions, ",") {
		c.Actions = append(c.Actions, tfjson.Action(action))
	}
	pkg, _ := guard.ParseID(id)
	state := attributes{"id": id, "name": pkg.Name, "namespace": nil, "source": "deployed.tar.zst", "optional_components": []any{}}
	if pkg.Namespace != "" {
		state["namespace"] = pkg.Namespace
	}
	if id != "" {
		c.Before = state
	}
	if source != "" {
		c.After = attributes{"source": source, "namespace": state["namespace"], "optional_components": []any{}}
		c.AfterUnknown = attributes{"id": true, "name": true}
	} else if actions == "no-op" {
		c.After = maps.Clone(state)
	}
	if !strings.Contains(name, "uds_package.") {
		name = "uds_package." + name
	}
	return change{&tfjson.ResourceChange{Address: name, Mode: tfjson.ManagedResourceMode, Type: "uds_package", ProviderName: uds, Change: c}}
}

func create(name, source string) change      { return planned("create", name, "", source) }
func update(name, id, source string) change  { return planned("update", name, id, source) }
func replace(name, id, source string) change { return planned("delete,create", name, id, source) }
func remove(name, id string) change          { return planned("delete", name, id, "") }
func keep(name, id string) change            { return planned("no-op", name, id, "") }

func (c change) was(attribute string, value any) change {
	c.Change.Before.(attributes)[attribute] = value
	return c
}

func (c change) without(attribute string) change {
	delete(c.Change.Before.(attributes), attribute)
	return c
}

func (c change) to(attribute string, value any) change {
	c.Change.After.(attributes)[attribute] = value
	return c
}

func (c change) unknown(attribute string) change {
	delete(c.Change.After.(attributes), attribute)
	c.Change.AfterUnknown.(attributes)[attribute] = true
	return c
}

func (c change) sensitive(attribute string) change {
	c.Change.AfterSensitive = attributes{attribute: true}
	return c
}

// imported makes it the first plan after an import.
func (c change) imported() change { return c.was("source", nil).was("optional_components", nil) }

func (c change) deposed() change {
	c.DeposedKey = "0badc0de"
	return c
}

func (c change) from(provider string) change {
	c.ProviderName = provider
	return c
}

func plan(changes ...change) []change { return changes }
