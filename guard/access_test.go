package guard_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/guard"
)

func restricted(in *guard.Input) {
	in.Cluster.UID, in.Cluster.Restricted, in.Cluster.Problem = "", true, "no permission"
}

func createdByK3d(in *guard.Input) { in.Policy.CreatedBy = "uds_package.k3d" }

func TestClusterUnreachable(t *testing.T) {
	refused, warned := list("block cluster-unreachable"), list("warn cluster-unreachable")
	creates, updates := plan(create("p", "podinfo-1.0.0")), plan(update("p", "podinfo", "podinfo-2.0.0"))
	run(t, []scenario{
		{name: "update", changes: updates, with: []option{unreachable, planning, noRefresh}, want: refused},
		{name: "delete", changes: plan(remove("p", "podinfo")), with: []option{unreachable, noRefresh}, want: refused},
		{name: "refresh", changes: plan(keep("p", "podinfo")), with: []option{unreachable}, want: refused},
		{name: "create", changes: creates, with: []option{unreachable, planning}, want: refused, says: list("created_by")},
		{name: "create beside an unrefreshed package", changes: plan(creates[0], keep("o", "other")), with: []option{outage(guard.Unnamed), noRefresh}, want: warned},
		{name: "create, pinned", changes: creates, with: []option{unreachable, pinnedTo(uid)}, want: refused},
		{name: "create, stamped", changes: creates, with: []option{unreachable, stampedOn(uid)}, want: refused},
		{name: "packages that need no cluster", changes: plan(create("a", "hook-1.0.0").to("namespace", "a"), update("b", "hook", "hook-1.0.0")), with: []option{unreachable, noRefresh}},

		{name: "narrow rights in a plan", changes: updates, cluster: list(podinfo), with: []option{restricted, planning}, want: warned},
		{name: "narrow rights in a pinned plan", changes: updates, cluster: list(podinfo), with: []option{restricted, planning, pinnedTo(uid)}, want: refused},
		{name: "narrow rights in an apply", changes: updates, cluster: list(podinfo), with: []option{restricted}, want: refused},
		{name: "narrow rights in an apply that creates", changes: creates, with: []option{restricted}, want: refused},
		{name: "narrow rights in a plan that creates", changes: creates, with: []option{restricted, planning}, want: warned},
		{name: "the list without the UID", changes: creates, with: []option{restricted, func(in *guard.Input) { in.Cluster.Listed = true }}, want: warned},
		{name: "narrow rights in a stamped apply that creates", changes: creates, with: []option{restricted, stampedOn(uid)}, want: refused},
		{name: "narrow rights still check the record", changes: updates, cluster: list(podinfoSaysOther), with: []option{restricted, planning},
			want: list("block identity-mismatch p", "warn cluster-unreachable")},
	})
}

func TestWrongCluster(t *testing.T) {
	refused := list("block wrong-cluster")
	updates := plan(update("p", "podinfo", "podinfo-2.0.0"))
	configuresUDS := func(in *guard.Input) {
		in.Plan.Config = &tfjson.Config{ProviderConfigs: map[string]*tfjson.ProviderConfig{"x": {FullName: uds}}}
	}
	bootstrap := plan(create("k3d[0]", "hook-1.0.0"), create("p", "podinfo-1.0.0"))
	run(t, []scenario{
		{name: "its records are not believed", changes: updates, with: []option{pinnedTo("A")}, want: refused},
		{name: "pinned and stamped elsewhere", changes: updates, with: []option{pinnedTo("A"), stampedOn("A")}, want: append(refused, refused...)},
		{name: "a destroy whose refresh found nothing", with: []option{pinnedTo("A"), configuresUDS}, want: refused},
		{name: "the right one", changes: updates, cluster: list(podinfo), with: []option{pinnedTo(uid), stampedOn(uid)}},
		{name: "a configuration without the provider", with: []option{pinnedTo("A")}},

		{name: "about to be created", changes: bootstrap, cluster: list(podinfo), with: []option{pinnedTo("A"), createdByK3d}},
		{name: "about to be created, and not there", changes: bootstrap, with: []option{unreachable, createdByK3d}},
		{name: "about to be created, but updates still count", changes: plan(bootstrap[0], updates[0]), with: []option{pinnedTo("A"), createdByK3d}, want: refused},
		{name: "created already", changes: plan(keep("k3d", "hook"), bootstrap[1]), cluster: list(podinfo), with: []option{createdByK3d},
			want: list("block already-deployed p")},
		{name: "about to be created, with one package twice", changes: append(plan(create("q", "podinfo-1.0.0")), bootstrap...), with: []option{createdByK3d},
			want: list("block duplicate-identity q")},
	})
}

func TestSourceUnverified(t *testing.T) {
	refused, warned := list("block source-unverified p"), list("warn source-unverified p")
	upgrade := func(source string) []change { return plan(update("p", "podinfo", source)) }
	pending := sourceIs(guard.Source{Pending: true, Awaits: list(`terraform_data.build["a"]`)})
	scenarios := []scenario{
		{name: "unreadable", changes: upgrade("gone-1"), with: []option{planning}, want: refused, says: list("(gone-1)", `allow "source-unverified"`)},
		{name: "unreadable in a replacement", changes: plan(replace("p", "podinfo", "gone-1")), want: refused},
		{name: "absent in a create", changes: plan(create("p", "gone-1")), want: warned},
		{name: "absent in flight", changes: plan(create("p", "gone-1")), with: []option{inFlight("p")}, want: refused},
		{name: "unreadable in a create", changes: plan(create("p", "gone-1")), with: []option{sourceIs(guard.Source{Problem: "busy"}), planning}, want: refused},
		{name: "pending, and checked again", changes: upgrade("built-1"), with: []option{pending, checkedAgain}, want: warned, saysNot: list("-target")},
		{name: "pending in a replacement", changes: plan(replace("p", "podinfo", "built-1")), with: []option{pending, checkedAgain}, want: refused},
		{name: "left out by the caller", changes: upgrade("podinfo-2.0.0"), with: []option{func(in *guard.Input) { in.Sources = nil }}, want: refused},
		{name: "pending", changes: upgrade("built-1"), with: []option{pending}, want: refused, says: list(`tf apply -target='terraform_data.build["a"]'`)},
		{name: "pending in a plan", changes: upgrade("built-1"), with: []option{pending, planning}, want: warned},
		{name: "put off in a plan", changes: upgrade("other-1.0.0"), with: []option{sourceIs(guard.Source{Deferred: true}), planning}},
		{name: "put off in an apply", changes: upgrade("other-1.0.0"), with: []option{sourceIs(guard.Source{Deferred: true})}, want: refused},
		{name: "unknown namespace", changes: plan(replace("p", "podinfo", "podinfo-1.0.0").unknown("namespace")), want: warned},
		{name: "sensitive", changes: plan(update("p", "podinfo", "hunter-2").sensitive("source")), want: refused, saysNot: list("hunter")},
		{name: "with a password", changes: upgrade("oci://me:hun@ter/2@host/pk:1@sha256:00"), want: refused, says: list("oci://host/pk:1@sha256:00"), saysNot: list("hun", "ter/")},
	}
	for i := range scenarios {
		scenarios[i].cluster = list(podinfo)
	}
	run(t, scenarios)
}

func TestSensitiveValuesAreHidden(t *testing.T) {
	markedInState := func(in *guard.Input) {
		r := in.Plan.PriorState.Values.RootModule.Resources[0]
		r.AttributeValues["namespace"], r.SensitiveValues = "team-a", []byte(`{"namespace":true}`)
	}
	run(t, []scenario{
		{name: "namespace", changes: plan(create("p", "podinfo-1.0.0").to("namespace", "team-a").sensitive("namespace")), cluster: list(podinfoTeamA, aliasTeamA),
			want: list("block already-deployed p", "block shared-release p"), saysNot: list("team-a")},
		{name: "namespace in state", recorded: "lifecycle/09-refresh-only", cluster: list(podinfo), with: []option{markedInState},
			want: list("block identity-mismatch p"), saysNot: list("team-a")},
		{name: "components", changes: plan(update("p", "podinfo", "podinfo-1.0.0").to("optional_components", []any{"pack"}).sensitive("optional_components")),
			cluster: list(podinfoExtra), want: list("block deploy-would-fail p", "block component-dropped p"), says: list("uds_package.p"), saysNot: list(`"pack"`, "component pack")},
	})
}

func TestStampHoldsAPlanToWhatWasChecked(t *testing.T) {
	first := scenario{changes: plan(create("p", "podinfo-1.0.0"), create("late", "gone-1"))}
	stamp := guard.Check(first.input(t)).Stamp
	want := guard.Stamp{ClusterUID: uid, Sources: map[string]guard.Build{
		"uds_package.p": {Name: "podinfo", Version: "1.0.0", Checksum: "1c2bf971b5fdebec46c8179d5d43724cba7afbf199b1dad516bddd3025d29d05"},
	}}
	if diff := cmp.Diff(want, stamp); diff != "" {
		t.Fatal(diff)
	}
	stamped := func(in *guard.Input) { in.Stamp = stamp }
	same, changed := plan(create("p", "podinfo-1.0.0"), create("late", "other-1.0.0")), list("block source-changed p")
	run(t, []scenario{
		{name: "the same, and one built since", changes: same, with: []option{stamped}},
		{name: "another version", changes: plan(create("p", "podinfo-2.0.0")), with: []option{stamped}, want: changed},
		{name: "other content", changes: plan(create("p", "podinfo-1.0.0")), want: changed,
			with: []option{stamped, func(in *guard.Input) { in.Sources["uds_package.p"].Package.Metadata.AggregateChecksum = "00" }}},
		{name: "unpatched", with: []option{func(in *guard.Input) { in.Unpatched = true }}, want: list("block unpatched-plan")},
	})
}

func TestNeeds(t *testing.T) {
	upgrade := guard.Deployment{Address: "uds_package.p", Source: "../packages/zarf-package-podinfo-amd64-2.0.0.tar.zst", Architecture: "amd64"}
	record := list("zarf-package-podinfo")
	for _, c := range []struct {
		scenario
		want guard.Reads
	}{
		{scenario{recorded: "lifecycle/03-noop"}, guard.Reads{Cluster: true, Secrets: record}},
		{scenario{recorded: "lifecycle/03-noop", with: []option{noRefresh, pinnedTo(uid)}}, guard.Reads{}},
		{scenario{recorded: "lifecycle/04-upgrade"}, guard.Reads{Cluster: true, Secrets: record, Deployments: []guard.Deployment{upgrade}}},
		{scenario{recorded: "lifecycle/11-forget"}, guard.Reads{}},
		{scenario{recorded: "lifecycle/12-block-deleted", with: []option{noRefresh}}, guard.Reads{Cluster: true, Secrets: record}},
		{scenario{recorded: "timeouts-only/05-bad-creds-no-refresh", with: []option{noRefresh}}, guard.Reads{}},
	} {
		if diff := cmp.Diff(c.want, guard.Needs(c.input(t))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.recorded, diff)
		}
	}
}
