package guard_test

import (
	"testing"

	"github.com/tapguard/tapguard/guard"
)

// editing changes the cluster's first record.
func editing(edit func(*guard.Record)) option {
	return func(in *guard.Input) { edit(&in.Cluster.Records[0]) }
}

var garbled = editing(func(r *guard.Record) { *r = guard.Record{Secret: r.Secret, Unreadable: "it is garbled"} })

func TestIdentityMismatch(t *testing.T) {
	refused := list("block identity-mismatch p")
	kept := plan(keep("p", "podinfo"))
	collides := editing(func(r *guard.Record) {
		r.Name, r.NamespaceOverride, r.Data.Metadata.Name = "podinfo-override-team-a", "", "podinfo-override-team-a"
	})
	run(t, []scenario{
		{name: "record names another package", changes: kept, cluster: list(podinfoSaysOther), want: refused},
		{name: "record has no name", changes: kept, cluster: list(podinfo), want: refused,
			with: []option{editing(func(r *guard.Record) { r.Name = "" })}},
		{name: "definition names another package", changes: kept, cluster: list(podinfo), want: refused,
			with: []option{editing(func(r *guard.Record) { r.Data.Metadata.Name = "other" })}},
		{name: "record has another override", changes: plan(keep("p", "team-a:podinfo")), cluster: list(podinfoTeamA), want: refused,
			with: []option{editing(func(r *guard.Record) { r.NamespaceOverride = "" })}},
		{name: "record is unreadable", changes: kept, cluster: list(podinfo), with: []option{garbled}, want: refused},
		{name: "Secret names collide", changes: plan(remove("p", "team-a:podinfo")), cluster: list(podinfoTeamA), with: []option{collides}, want: refused},
		{name: "a create's Secret is another package's", changes: plan(create("p", "podinfo-1.0.0").to("namespace", "team-a")),
			cluster: list(podinfoSaysOther, podinfoTeamA), want: refused, saysNot: list("import {"),
			with: []option{func(in *guard.Input) { in.Cluster.Records = in.Cluster.Records[1:] }, collides}},
		{name: "a create's Secret is unreadable", changes: plan(create("p", "podinfo-1.0.0")), cluster: list(podinfo), with: []option{garbled}, want: refused},
		{name: "delete would go by another name", changes: plan(remove("p", "podinfo").was("name", "other")), cluster: list(other), want: refused},
		{name: "delete would go by another namespace", changes: plan(remove("p", "podinfo").was("namespace", "team-a")), cluster: list(podinfo), want: refused},
		{name: "id is malformed", changes: plan(remove("p", "a:b:c")), want: refused},
		{name: "deposed object", changes: plan(remove("p", "podinfo").deposed()), cluster: list(podinfoSaysOther), want: refused, says: list("0badc0de")},
		{name: "refresh-only lists no change", recorded: "lifecycle/09-refresh-only", cluster: list(podinfoSaysOther), want: refused},
		{name: "not targeted", recorded: "lifecycle/09-refresh-only", changes: plan(create("c", "chartonly-1.0.0")), cluster: list(podinfoSaysOther), want: refused},

		{name: "empty namespace is null", changes: plan(update("p", "podinfo", "podinfo-2.0.0").was("namespace", "").to("namespace", "")), cluster: list(podinfo)},
		{name: "unrelated broken record", changes: plan(update("o", "other", "other-1.0.0")), cluster: list(podinfo, other), with: []option{garbled}},
		{name: "untouched and not refreshed", changes: plan(keep("p", "podinfo"), remove("o", "other")), cluster: list(podinfoSaysOther, other), with: []option{noRefresh}},
		{name: "a fork", changes: plan(remove("p", "podinfo").from("registry.opentofu.org/acme/zarf")), cluster: list(podinfoSaysOther), want: refused},
		{name: "another provider's uds_package", changes: plan(remove("p", "podinfo").from("registry.opentofu.org/acme/uds").without("source")), cluster: list(podinfoSaysOther)},
		{name: "the provider on another host", changes: plan(remove("p", "podinfo").from("mirror.example:8443/DefenseUnicorns/uds")), cluster: list(podinfoSaysOther), want: refused},
	})
}

func TestNameMismatch(t *testing.T) {
	run(t, []scenario{
		{name: "replacement", changes: plan(replace("p", "podinfo", "other-1.0.0")), cluster: list(podinfo),
			want: list("block name-mismatch p"), says: list("record | podinfo | 1.0.0 | removed")},
		{name: "while a component is dropped", cluster: list(podinfoExtra), want: list("block name-mismatch p"),
			changes: plan(update("p", "podinfo", "other-1.0.0").was("optional_components", []any{"extra"}))},
		{name: "existing identity is not the planned namespace", cluster: list(aliasTeamA), want: list("block name-mismatch p"), says: list("team-a:my-podinfo"),
			changes: plan(replace("p", "team-a:my-podinfo", "podinfo-1.0.0").to("namespace", "team-b"))},
		{name: "an instance in a module", changes: plan(update(`module.m["it's"].uds_package.p[0]`, "my-podinfo", "podinfo-1.0.0")), cluster: list(aliasPodinfo),
			want: list(`block name-mismatch module.m["it's"].p[0]`), says: list(`tf state rm 'module.m["it'\''s"].uds_package.p[0]'`)},
		{name: "an action that is new to us", changes: plan(planned("transmute", "p", "podinfo", "other-1.0.0")), cluster: list(podinfo), want: list("block name-mismatch p")},
		{name: "forgotten, then created", changes: plan(planned("forget,create", "p", "podinfo", "other-1.0.0")), cluster: list(podinfo)},
	})
}

func TestDuplicateIdentity(t *testing.T) {
	run(t, []scenario{
		{name: "three creates", changes: plan(create("a", "podinfo-1.0.0"), create("b", "podinfo-2.0.0"), create("c", "podinfo-1.0.0").to("namespace", "")),
			want: list("block duplicate-identity b", "block duplicate-identity c")},
		{name: "count becomes for_each", changes: plan(remove("p[0]", "podinfo"), create(`p["a"]`, "podinfo-1.0.0")), cluster: list(podinfo),
			want: list(`block duplicate-identity p["a"]`), says: list(`to   = uds_package.p["a"]`)},
		{name: "two swap namespaces", cluster: list(podinfoTeamA, podinfoTeamB), want: list("block duplicate-identity b", "block duplicate-identity a"),
			changes: plan(replace("a", "team-a:podinfo", "podinfo-1.0.0").to("namespace", "team-b"), replace("b", "team-b:podinfo", "podinfo-1.0.0").to("namespace", "team-a")),
			says:    list("tf destroy -target=uds_package.a"), saysNot: list("moved {")},
		{name: "a deposed object is the live package", changes: plan(keep("p", "podinfo"), remove("p", "podinfo").deposed()), cluster: list(podinfo),
			want: list("block duplicate-identity p"), says: list("tf import uds_package.p podinfo")},
		{name: "one of two holders is replaced", changes: plan(keep("a", "podinfo"), replace("b", "podinfo", "podinfo-1.0.0")), cluster: list(podinfo),
			want: list("block duplicate-identity b")},

		{name: "a deposed object in another namespace", changes: plan(keep("p", "team-a:podinfo"), remove("p", "team-b:podinfo").deposed()), cluster: list(podinfoTeamA, podinfoTeamB)},
		{name: "two namespaces", changes: plan(create("a", "podinfo-1.0.0").to("namespace", "a"), create("b", "podinfo-1.0.0").to("namespace", "b"))},
		{name: "one of two is forgotten", changes: plan(keep("a", "podinfo"), planned("forget", "b", "podinfo", "")), cluster: list(podinfo)},
		{name: "both are destroyed", changes: plan(remove("a", "podinfo"), remove("b", "podinfo")), cluster: list(podinfo)},
		{name: "packages without records", changes: plan(create("a", "hook-1.0.0"), create("b", "hook-1.0.0"))},
		{name: "packages without records, in state", changes: plan(update("a", "hook", "hook-1.0.0"), keep("b", "hook")), with: []option{noRefresh}},
		{name: "packages without records, and no cluster", changes: plan(update("a", "hook", "hook-1.0.0"), keep("b", "hook")), with: []option{noRefresh, unreachable}},
	})
}

func TestAlreadyDeployed(t *testing.T) {
	refused := list("block already-deployed p")
	run(t, []scenario{
		{name: "with an override", changes: plan(create("p", "podinfo-1.0.0").to("namespace", "team-a")), cluster: list(podinfoTeamA), want: refused, says: list(`id = "team-a:podinfo"`)},
		{name: "with a component to keep", changes: plan(create("p", "podinfo-1.0.0")), cluster: list(podinfoExtra), want: refused, says: list(`optional_components = ["extra"]`)},
		{name: "create before destroy", changes: plan(planned("create,delete", "p", "podinfo", "podinfo-1.0.0")), cluster: list(podinfo),
			want: refused, says: list("create_before_destroy"), saysNot: list("import {")},
		{name: "moved onto an unmanaged one", changes: plan(replace("p", "team-a:podinfo", "podinfo-1.0.0").to("namespace", "team-b")),
			cluster: list(podinfoTeamA, podinfoTeamB), want: refused, says: list("tf state rm", `id = "team-b:podinfo"`)},
		{name: "forgotten at another address", changes: plan(planned("forget", "a", "podinfo", ""), create("p", "podinfo-1.0.0")), cluster: list(podinfo), want: refused},
	})
}

func TestPackageMissing(t *testing.T) {
	gone := plan(update("p", "podinfo", "podinfo-2.0.0"))
	deferred := sourceIs(guard.Source{Deferred: true})
	run(t, []scenario{
		{name: "source left for the apply", changes: gone, with: []option{noRefresh, planning, deferred}, want: list("warn package-missing p")},
		{name: "gone since the refresh", changes: gone, with: []option{planning, deferred}, want: list("block package-missing p")},
		{name: "never had a record", changes: plan(update("p", "hook", "hook-1.0.0")), with: []option{noRefresh}},
		{name: "replaced", changes: plan(replace("p", "podinfo", "podinfo-2.0.0")), with: []option{noRefresh}, want: list("block package-missing p")},
		{name: "deleted", recorded: "removed-behind-back/06-destroy-no-refresh", with: []option{noRefresh}, want: list("block package-missing p")},
	})
}

func TestImportReplaces(t *testing.T) {
	run(t, []scenario{
		{name: "namespace added", changes: plan(replace("p", "podinfo", "podinfo-1.0.0").imported().to("namespace", "a")), cluster: list(podinfo),
			want: list("block import-replaces p"), says: list("take namespace out")},
		{name: "on request", changes: plan(replace("p", "podinfo", "podinfo-1.0.0").imported()), cluster: list(podinfo),
			want: list("block import-replaces p"), says: list("later run")},
		{name: "deleted", changes: plan(remove("p", "podinfo").imported()), cluster: list(podinfo)},
	})
}
