package guard_test

import (
	"encoding/json"
	"testing"

	"github.com/tapguard/tapguard/guard"
)

func outage(o guard.Outage) option {
	return func(in *guard.Input) { in.Cluster = guard.Cluster{Problem: "no answer", Outage: o} }
}

func checkedAgain(in *guard.Input) { in.CheckedAgain = true }

func inFlight(name string, alike ...string) option {
	return func(in *guard.Input) {
		in.Refreshed, in.InFlight = false, &guard.Change{Address: "uds_package." + name, Alike: alike}
	}
}

// configured gives the plan the root module that the JSON describes.
func configured(t *testing.T, module string) option {
	t.Helper()
	return func(in *guard.Input) {
		if err := json.Unmarshal([]byte(`{"root_module":`+module+`}`), &in.Plan.Config); err != nil {
			t.Fatal(err)
		}
	}
}

func TestANilPlanIsRefused(t *testing.T) {
	run(t, []scenario{
		{name: "nil", with: []option{func(in *guard.Input) { in.Plan = nil }}, want: list("block plan-unreadable")},
		{name: "empty"},
	})
}

func TestAClusterThatIsYetToBeCreated(t *testing.T) {
	refused, warned := list("block cluster-unreachable"), list("warn cluster-unreachable")
	web := func(arguments string) option {
		return configured(t, `{"resources":[{"address":"uds_package.k3d"},{"address":"uds_package.p",`+arguments+`},
			{"address":"terraform_data.wait","expressions":{"input":{"references":["uds_package.k3d.id","uds_package.k3d"]}}}],
			"module_calls":{"m":{"expressions":{"in":{"references":["uds_package.k3d"]}},"module":{
				"resources":[{"address":"terraform_data.a","expressions":{"input":{"references":["var.in"]}}}],
				"outputs":{"late":{"expression":{"references":["terraform_data.a"]}},"early":{"expression":{"constant_value":1}}}}}}}`)
	}
	refers := func(references string) option {
		return web(`"expressions":{"vars":{"references":[` + references + `]}}`)
	}
	after, vacant := web(`"depends_on":["uds_package.k3d"]`), outage(guard.Vacant)
	scenarios := []scenario{
		{name: "no server is named", with: []option{outage(guard.Unnamed), web(`"depends_on":[]`)}, want: warned},
		{name: "a stale context", with: []option{vacant, after}, want: warned},
		{name: "through a resource", with: []option{vacant, web(`"depends_on":["terraform_data.wait"]`)}, want: warned},
		{name: "through a module", with: []option{vacant, web(`"depends_on":["module.m"]`)}, want: warned},
		{name: "through an output", with: []option{vacant, refers(`"module.m.late","module.m"`)}, want: warned},
		{name: "perhaps through a local", with: []option{vacant, refers(`"local.x"`)}, want: warned},
		{name: "an output that does not wait", with: []option{vacant, refers(`"module.m.early","module.m"`)}, want: refused},
		{name: "in no order", with: []option{vacant, web(`"depends_on":[]`)}, want: refused},
		{name: "a server that fails", with: []option{unreachable, after}, want: refused, says: list(`created_by = "uds_package.k3d"`)},
		{name: "pinned", with: []option{vacant, after, pinnedTo(uid)}, want: refused},
		{name: "still not there in flight", with: []option{outage(guard.Unnamed), after, inFlight("p")}, want: refused},
		{name: "its maker in flight", with: []option{vacant, after, inFlight("k3d")}},
	}
	for i := range scenarios {
		scenarios[i].changes = plan(create("k3d", "hook-1.0.0"), create("p", "podinfo-1.0.0"))
	}
	run(t, scenarios)
}

func TestHelmElsewhere(t *testing.T) {
	diverted := func(in *guard.Input) { in.Cluster.HelmElsewhere = "HELM_KUBECONTEXT names another" }
	run(t, []scenario{
		{name: "create", changes: plan(create("p", "podinfo-1.0.0")), with: []option{diverted}, want: list("block wrong-cluster")},
		{name: "delete", changes: plan(remove("p", "podinfo")), cluster: list(podinfo), with: []option{diverted}, want: list("block wrong-cluster")},
		{name: "no change", changes: plan(keep("p", "podinfo")), cluster: list(podinfo), with: []option{diverted}},
	})
}

func TestStampedRules(t *testing.T) {
	rules := func(stamped []string, inForce ...string) []option {
		return []option{func(in *guard.Input) {
			in.Stamp.Rules = stamped
			for _, digest := range inForce {
				in.Rules = append(in.Rules, guard.Rule{Digest: digest})
			}
		}}
	}
	run(t, []scenario{
		{name: "the same", with: rules(list("a", "b"), "b", "a")},
		{name: "fewer in force", with: rules(list("a", "b"), "a")},
		{name: "none recorded", with: rules(nil, "a")},
		{name: "one more", with: rules(list("a"), "a", "b"), want: list("block unpatched-plan")},
		{name: "planned without any", with: rules([]string{}, "a", "b"), want: list("block unpatched-plan"), says: list("2 rules")},
	})
}

func TestStampedDefinition(t *testing.T) {
	creates := plan(create("p", "podinfo-1.0.0"))
	defined := func(hash string) option {
		return func(in *guard.Input) {
			s := in.Sources["uds_package.p"]
			s.Definition = hash
			in.Sources["uds_package.p"] = s
		}
	}
	plannedWith := func(hash string) option {
		stamp := guard.Check(scenario{changes: creates, with: []option{defined(hash)}}.input(t)).Stamp
		return func(in *guard.Input) { in.Stamp = stamp }
	}
	run(t, []scenario{
		{name: "the same", changes: creates, with: []option{plannedWith("a"), defined("a")}},
		{name: "none recorded", changes: creates, with: []option{plannedWith(""), defined("a")}},
		{name: "edited", changes: creates, with: []option{plannedWith("a"), defined("b")}, want: list("block source-changed p"), says: list("another zarf.yaml")},
	})
}

func TestInFlight(t *testing.T) {
	beside := plan(create("p", "podinfo-1.0.0"), create("o", "other-1.0.0"))
	twice := plan(create("a", "podinfo-1.0.0"), create("b", "podinfo-1.0.0"))
	waived, either := waiving("shared-release", "uds_package.p"), inFlight("p", "uds_package.o")
	run(t, []scenario{
		{name: "its own finding", changes: beside, cluster: list(aliasPodinfo), with: []option{inFlight("p")}, want: list("block shared-release p")},
		{name: "another's finding, and waiver", changes: beside, cluster: list(aliasPodinfo), with: []option{inFlight("o"), waived}},
		{name: "a finding on both", changes: twice, with: []option{inFlight("a")}, want: list("block duplicate-identity b")},
		{name: "a waiver for one of two", changes: beside, cluster: list(aliasPodinfo), with: []option{either, waived, anotherBuild},
			want: list("block shared-release p"), says: list(`address = "uds_package.o"`)},
		{name: "a waiver for both", changes: beside, cluster: list(aliasPodinfo), with: []option{either, waived, waiving("shared-release", "uds_package.o")},
			want: list("waived shared-release p")},
	})
}
