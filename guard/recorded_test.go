package guard_test

import (
	"testing"

	"github.com/tapguard/tapguard/guard"
)

// sourceHolds reads a source from another of the bed's packages than it names.
func sourceHolds(t *testing.T, pkg string) option {
	t.Helper()
	return sourceIs(scenario{changes: plan(create("p", pkg))}.input(t).Sources["uds_package.p"])
}

// Each of these plans was applied by the unguarded provider, and did harm.
func TestRecordedHarmIsRefused(t *testing.T) {
	mismatched := list("recorded/secret-name-mismatch/03-edited.secrets")
	run(t, []scenario{
		{recorded: "alias-chartonly/01-first", cluster: list(aliasChartonly), want: list("block name-mismatch p"),
			says: list("release | chartonly/chartonly | my-chartonly | shared with chartonly", "record | chartonly | none | 2.0.0")},
		{recorded: "alias-chartonly/04-destroy", cluster: list(bothChartonly), want: list("block shared-release p"),
			says: list(`Helm release chartonly/chartonly, which package "my-chartonly" also owns`, "tf state rm uds_package.p")},
		{recorded: "alias-chartonly-remove-alias/01-create", cluster: list(aliasChartonly), want: list("block shared-release p")},
		{recorded: "alias-fresh-create/01-create", cluster: list(aliasPodinfo), want: list("block shared-release p"),
			says: list("shared with podinfo", "duplicated by podinfo"), saysNot: list("destroy", "remove the", "delete")},
		{recorded: "alias-fresh-create/03-retry", cluster: list("recorded/alias-fresh-create/02-apply-create.secrets"),
			want: list("block already-deployed p", "block shared-release p")},
		{recorded: "alias-raw-cause/01-create", cluster: list(aliasPodinfo), want: list("block shared-release p")},
		{recorded: "alias-import-block/01-first", cluster: list(aliasPodinfo), want: list("block name-mismatch p"),
			says: list("import block"), saysNot: list("destroy", "delete", "name =", "state rm")},
		{recorded: "alias-import-cli/03-first", cluster: list(aliasPodinfo), want: list("block name-mismatch p"), says: list("tf state rm uds_package.p")},
		{recorded: "alias-import-cli/06-destroy", cluster: list("recorded/alias-import-cli/04-apply-first.secrets"), want: list("block shared-release p")},
		{recorded: "alias-remove-optional/02-drop-extra", cluster: list(aliasPodinfo), want: list("block name-mismatch p")},
		{recorded: "canonical-exists-create/01-create", cluster: list(podinfo), want: list("block already-deployed p"),
			says: list("import {\n  to = uds_package.p\n  id = \"podinfo\"\n}")},
		{recorded: "context-switch/03-upgrade-on-A", with: []option{noRefresh}, want: list("block package-missing p")},
		{recorded: "context-switch/06-destroy-on-A", cluster: list(podinfo), with: []option{noRefresh, stampedOn("A")}, want: list("block wrong-cluster")},
		{recorded: "file-swapped/01-create", want: list("block source-changed p"), says: list(`It held "podinfo" 1.0.0`, `now holds "other" 1.0.0`),
			with: []option{sourceHolds(t, "other-1.0.0"), func(in *guard.Input) {
				in.Stamp.Sources = map[string]guard.Build{"uds_package.p": {Name: "podinfo", Version: "1.0.0"}}
			}}},
		{recorded: "id-known-name-changes/03-arch", cluster: list(podinfo), with: []option{sourceHolds(t, "other-1.0.0")}, want: list("block name-mismatch p")},
		{recorded: "import-twice/01-both", cluster: list(podinfo), want: list("block duplicate-identity b")},
		{recorded: "import-twice/03-drop-b", cluster: list(podinfo), want: list("block duplicate-identity b"), says: list("tf state rm uds_package.b")},
		{recorded: "import-with-optional/01-first", cluster: list(podinfoExtra), want: list("block component-dropped p"),
			says: list(`optional_components = ["extra"]`, "| podinfo | orphaned")},
		{recorded: "namespace/07-import-ns-omitted", cluster: list(podinfoTeamB), want: list("block import-replaces p"), says: list(`namespace = "team-b"`)},
		{recorded: "removed-behind-back/04-no-refresh", with: []option{noRefresh}, want: list("block package-missing p")},
		{recorded: "rename-without-moved/03-rename", cluster: list(podinfo), want: list("block duplicate-identity b"),
			says: list("moved {\n  from = uds_package.a\n  to   = uds_package.b\n}")},
		{recorded: "same-source-twice/01-parallel", want: list("block duplicate-identity b")},
		{recorded: "same-source-twice/03-again", cluster: list(podinfo), want: list("block duplicate-identity a")},
		{recorded: "same-source-twice-serial/01-serial", want: list("block duplicate-identity b")},
		{recorded: "secret-name-mismatch/04-refresh", cluster: mismatched, want: list("block identity-mismatch p")},
		{recorded: "secret-name-mismatch/04-refresh", name: "saved", with: []option{noRefresh, unreachable}, want: list("block identity-mismatch p")},
		{recorded: "secret-name-mismatch/06-destroy", cluster: mismatched, with: []option{noRefresh}, want: list("block identity-mismatch p")},
		{recorded: "source-different-name/03-swap", cluster: list(podinfo), want: list("block name-mismatch p"),
			says: list("declare a separate resource", "release | podinfo/podinfo | podinfo | orphaned")},
		{recorded: "timeouts-only/08-timeouts-and-vars-source-gone", cluster: list(podinfo), want: list("block source-unverified p")},
	})
}

func TestRecordedHarmlessPlansPass(t *testing.T) {
	run(t, []scenario{
		{recorded: "alias-chartonly/03-again", cluster: list(bothChartonly)},
		{recorded: "alias-import-destroy/02-destroy", cluster: list(aliasPodinfo)},
		{recorded: "alias-namespace/02-other-ns", cluster: list(aliasTeamA)},
		{recorded: "canonical-import/01-first", cluster: list(podinfo)},
		{recorded: "destroy-source-gone/10-destroy", cluster: list(podinfo)},
		{recorded: "lifecycle/01-create"},
		{recorded: "lifecycle/03-noop", cluster: list(podinfoExtra)},
		{recorded: "lifecycle/03-noop", name: "saved", with: []option{noRefresh, unreachable, pinnedTo("A")}},
		{recorded: "lifecycle/04-upgrade", cluster: list(podinfoExtra)},
		{recorded: "lifecycle/06-remove-optional", cluster: list(podinfoExtra)},
		{recorded: "lifecycle/08-replace", cluster: list(podinfo)},
		{recorded: "lifecycle/09-refresh-only", cluster: list(podinfo)},
		{recorded: "lifecycle/10-moved", cluster: list(podinfo)},
		{recorded: "lifecycle/11-forget", cluster: list(podinfoSaysOther)},
		{recorded: "lifecycle/11-forget", name: "with no cluster", with: []option{unreachable, pinnedTo("A")}},
		{recorded: "lifecycle/12-block-deleted", cluster: list(podinfo)},
		{recorded: "namespace/01-create", cluster: list(podinfo, podinfoTeamB)},
		{recorded: "namespace/03-change-ns", cluster: list(podinfoTeamA)},
		{recorded: "namespace/05-cbd", cluster: list(podinfoTeamB)},
		{recorded: "namespace/06-import-ns", cluster: list(podinfoTeamB)},
		{recorded: "provider-config/01-create"},
		{recorded: "removed-behind-back/06-destroy-no-refresh", cluster: list(podinfo), with: []option{noRefresh}},
		{recorded: "timeouts-only/03-source-gone", cluster: list(podinfo)},
		{recorded: "timeouts-only/05-bad-creds-no-refresh", with: []option{noRefresh, unreachable}},
	})
}

func TestRecordedSurprisesWarn(t *testing.T) {
	run(t, []scenario{
		{recorded: "removed-behind-back/03-with-refresh", want: list("warn drift p"), says: list("another cluster?")},
		{recorded: "removed-behind-back/03-with-refresh", name: "of a package that has no record", with: []option{sourceHolds(t, "hook-1.0.0")}},
		{recorded: "removed-behind-back/03-with-refresh", name: "beside one that is still there", changes: plan(keep("o", "other")), cluster: list(other),
			want: list("warn drift p"), says: list("removed outside"), saysNot: list("another cluster?")},
		{recorded: "tarball-wrong-arch/03-again", cluster: list(podinfo), want: list("warn drift p"), says: list("architecture from arm64 to amd64")},
		{recorded: "unknown-source/01-create", want: list("warn source-unverified p")},
		{recorded: "version-drift/03-after-outside-upgrade", cluster: list(podinfo), want: list("warn drift p"), says: list("version from 1.0.0 to 2.0.0")},
	})
}
