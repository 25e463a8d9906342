package guard_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/zarf"
	"github.com/tapguard/tapguard/test/bed"
)

var podinfoChart = guard.Release{Namespace: "podinfo", Name: "podinfo"}

// workload gives the check the sources' files, and a cluster in which podinfo's chart is as given and each other release is bare.
func workload(t *testing.T, chart guard.LiveRelease) option {
	return func(in *guard.Input) {
		in.Releases = map[guard.Release]guard.LiveRelease{}
		for _, d := range guard.Needs(*in).Deployments {
			name, version, _ := strings.Cut(d.Source, "-")
			location := zarf.Location{File: bed.Package(name, version)}
			outcome := new(zarf.SourceReader).ReadAll(t.Context(), []zarf.Location{location}, nil)[location]
			in.Sources[d.Address] = guard.Source{Package: outcome.Package, Files: &guard.Files{ByName: outcome.Files.ByName, Components: outcome.Files.Components}}
		}
		for wanted := guard.NeedsFurther(*in).Releases; len(wanted) > 0; wanted = guard.NeedsFurther(*in).Releases {
			for _, release := range wanted {
				in.Releases[release] = guard.LiveRelease{Revision: 1}
			}
			if slices.Contains(wanted, podinfoChart) {
				in.Releases[podinfoChart] = chart
			}
		}
	}
}

func running(values attributes) guard.LiveRelease {
	return guard.LiveRelease{Revision: 1, Values: values}
}

func vars(name string, value any) []any { return []any{attributes{"name": name, "value": value}} }

// valuesFile puts another text in the place of the chart's values file.
func valuesFile(file guard.File) option {
	return func(in *guard.Input) { in.Sources["uds_package.p"].Files.ByName["chart/values/podinfo-1.0.0-0"] = file }
}

// anotherBuild makes the first record one of another build, so that its raw manifests need not be the source's.
func anotherBuild(in *guard.Input) { in.Cluster.Records[0].Data.Metadata.AggregateChecksum = "other" }

func enforcing(check string) option {
	return func(in *guard.Input) { in.Policy.Enforce = list(check) }
}

func TestValuesReset(t *testing.T) {
	adopt := func() change { return update("p", "podinfo", "podinfo-1.0.0").imported() }
	prod := workload(t, running(attributes{"greeting": "prod"}))
	damaged, forbidden := workload(t, guard.LiveRelease{Problem: "damaged"}), workload(t, guard.LiveRelease{Problem: "no", Forbidden: true})
	tooLarge := valuesFile(guard.File{Problem: "is too large"})
	blocked := list("block values-reset p")
	run(t, []scenario{
		{name: "an import", changes: plan(adopt()), cluster: list(podinfo), with: []option{prod}, want: blocked, saysNot: list("prod")},
		{name: "with its values", changes: plan(adopt().to("vars", vars("greeting", "prod"))), cluster: list(podinfo), with: []option{prod}},
		{name: "with values that are not known yet", changes: plan(adopt().unknown("vars")), cluster: list(podinfo), with: []option{prod}},
		{name: "that only adds", changes: plan(adopt()), cluster: list(podinfo), with: []option{workload(t, running(attributes{"empty": attributes{}}))}},
		{name: "by a caller that reads no release", changes: plan(adopt()), cluster: list(podinfo)},
		{name: "a later update", changes: plan(update("p", "podinfo", "podinfo-2.0.0")), cluster: list(podinfo), with: []option{prod}},
		{name: "a create", changes: plan(create("p", "podinfo-1.0.0")), with: []option{prod}, want: blocked},
		{name: "a create over nothing", changes: plan(create("p", "podinfo-1.0.0")), with: []option{workload(t, guard.LiveRelease{})}},
		{name: "a replacement", changes: plan(replace("p", "podinfo", "podinfo-2.0.0")), cluster: list(podinfo), with: []option{prod}},

		{name: "an unreadable release", changes: plan(adopt()), cluster: list(podinfo), with: []option{planning, damaged}, want: blocked, says: list("podinfo/podinfo", "damaged")},
		{name: "withheld from a plan", changes: plan(adopt()), cluster: list(podinfo), with: []option{planning, forbidden, waiving("values-reset", "uds_package.p")}},
		{name: "withheld from an apply", changes: plan(adopt()), cluster: list(podinfo), with: []option{forbidden}, want: blocked},
		{name: "an unreadable file", changes: plan(adopt()), cluster: list(podinfo), with: []option{prod, tooLarge}, want: blocked, says: list("values.yaml of chart podinfo is too large")},
		{name: "an unreadable file in a later update", changes: plan(update("p", "podinfo", "podinfo-1.0.0")), cluster: list(podinfo),
			with: []option{prod, tooLarge}, want: list("warn values-unreadable p")},
	})
}

// shown returns the chart's values as the preview has them.
func shown(t *testing.T, c change, options ...option) string {
	t.Helper()
	result := guard.Check(scenario{changes: plan(c), cluster: list(podinfo), with: options}.input(t))
	if text, _ := json.Marshal(result); strings.Contains(string(text), "hunter2") {
		t.Errorf("a secret is in %s", text)
	}
	var lines []string
	for _, release := range result.Previews[0].Releases {
		for _, v := range release.Values {
			if release.Release == podinfoChart.String() {
				lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(v.Action, " ", v.Path, " ", v.Before, " ", v.After)), " "))
			}
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), "(sensitive value)", "*")
}

func TestThePreviewShowsOnlyWhatIsVouchedFor(t *testing.T) {
	upgrade := func() change { return update("p", "podinfo", "podinfo-1.0.0") }
	greets := func(greeting string) option { return workload(t, running(attributes{"greeting": greeting})) }
	also := func(key string, value any) option {
		return workload(t, running(attributes{"greeting": "hello", key: value}))
	}
	override := func(attribute, path, value string) []any {
		return []any{attributes{"name": "chart", "override": []any{attributes{"chart_name": "podinfo", attribute: []any{attributes{"path": path, "value": value}}}}}}
	}
	for _, c := range []struct{ got, want string }{
		{shown(t, upgrade(), greets("hi")), `change greeting "hi" "hello"`},
		{shown(t, upgrade().to("sensitive_vars", vars("GREETING", "hunter2")), greets("hi")), "change greeting * *"},
		{shown(t, upgrade().to("vars", vars("GREETING", "hunter2")).sensitive("vars"), greets("hi")), "change greeting * *"},
		{shown(t, upgrade().was("sensitive_vars", vars("GREETING", "hunter2")), greets("say hunter2")), `change greeting * "hello"`},
		{shown(t, upgrade().was("set_variables", attributes{"made": "hunter2"}), greets("hunter2")), `change greeting * "hello"`},
		{shown(t, upgrade().to("vars", vars("GREETING", "")), greets("hunter2")), `change greeting * ""`},
		{shown(t, upgrade().to("vars", vars("GREETING", "db://u:hunter2@host")), greets("hi")), "change greeting * *"},
		{shown(t, upgrade().unknown("vars"), greets("hunter2")), "unknown greeting"},
		{shown(t, upgrade(), also("x", "hunter2")), "remove x *"},
		{shown(t, upgrade().was("component", override("values", "x", "7")), also("x", 7)), "remove x 7"},
		{shown(t, upgrade().was("sensitive_vars", vars("USER", "hunter2")), also("hunter2", 1)), "remove * *"},
		{shown(t, upgrade().to("component", override("sensitive_values", "x.y", "hunter2")), greets("hello")), "add x.y *"},
		{shown(t, upgrade().to("component", override("values", "apiKey", "hunter2")), greets("hello")), "add apiKey *"},
		{shown(t, upgrade().to("component", override("values", "env", "[{name: TOKEN, value: hunter2}]")), greets("hello")), "add env *"},
		{shown(t, upgrade().unknown("component"), greets("hello")), "unknown .; unknown greeting"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestAVariableInAChartsOwnTextIsUnknown(t *testing.T) {
	inChart := func(in *guard.Input) {
		in.Sources["uds_package.p"].Files.ByName["chart/charts/podinfo-1.0.0.tgz"] = guard.File{Variables: list("HOST")}
	}
	hello := workload(t, running(attributes{"greeting": "hello"}))
	moved := update("p", "podinfo", "podinfo-1.0.0").to("vars", vars("HOST", "new"))
	if got := shown(t, moved, hello, inChart); got != "unknown ###ZARF_VAR_HOST###" {
		t.Error(got)
	}
	run(t, []scenario{
		{name: "used", changes: plan(moved), cluster: list(podinfo), with: []option{hello, inChart}},
		{name: "not used", changes: plan(moved), cluster: list(podinfo), with: []option{hello}, want: list("warn unknown-input p")},
	})
}

func TestOnlyTheReleasesThatMatterAreRead(t *testing.T) {
	for want, c := range map[string]change{
		"podinfo/podinfo podinfo/zarf-182479a40117c1ba710c7ac1d912fdabd6d0bd66": update("p", "podinfo", "podinfo-2.0.0"),
		"": keep("p", "podinfo"),
	} {
		in := scenario{changes: plan(c), cluster: list(podinfo, aliasChartonly), with: []option{noRefresh}}.input(t)
		if got := strings.Trim(fmt.Sprint(guard.NeedsFurther(in).Releases), "[]"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDependents(t *testing.T) {
	const definition = "kind: CustomResourceDefinition\nspec: {group: g.dev, names: {kind: K}}"
	defines := workload(t, guard.LiveRelease{Revision: 1, Manifest: definition})
	neighbour := func(l guard.LiveRelease) option {
		return func(in *guard.Input) { in.Releases[guard.Release{Namespace: "chartonly", Name: "chartonly"}] = l }
	}
	user := guard.LiveRelease{Revision: 1, Manifest: "{apiVersion: g.dev/v1, kind: K}"}
	uses := neighbour(user)
	chartIsOptional := func(in *guard.Input) { in.Sources["uds_package.p"].Package.Components[0].Required = nil }
	isInit := func(in *guard.Input) { in.Cluster.Records[0].Data.Kind = v1alpha1.ZarfInitConfig }
	connected := func(in *guard.Input) { in.Cluster.Records[1].Connected = true }
	gone, both, blocked := plan(remove("p", "podinfo")), list(podinfo, aliasChartonly), list("block dependents p")
	run(t, []scenario{
		{name: "in use", changes: gone, cluster: both, with: []option{defines, uses}, want: blocked, says: list("K.g.dev")},
		{name: "not in use", changes: gone, cluster: both, with: []option{defines}},
		{name: "deleted together", changes: append(gone, remove("q", "my-chartonly")), cluster: both, with: []option{defines, uses}},
		{
			name:    "its user is dropped by an update, which comes too late",
			changes: plan(remove("q", "my-chartonly"), update("p", "podinfo", "podinfo-2.0.0").was("optional_components", []any{"chart"})),
			cluster: both,
			with:    []option{workload(t, user), neighbour(guard.LiveRelease{Revision: 1, Manifest: definition}), chartIsOptional},
			want:    list("block dependents q"),
		},
		{name: "a user is unreadable", changes: gone, cluster: both, with: []option{defines, neighbour(guard.LiveRelease{Problem: "damaged"})}, want: blocked},
		{name: "its own is unreadable", changes: gone, cluster: both, with: []option{workload(t, guard.LiveRelease{Problem: "damaged"})}, want: blocked},
		{name: "unreadable, with nobody left", changes: gone, cluster: list(podinfo), with: []option{workload(t, guard.LiveRelease{Problem: "damaged"})}},
		{name: "init", changes: gone, cluster: both, with: []option{isInit}, want: blocked},
		{name: "init under a connected package", changes: gone, cluster: both, with: []option{isInit, connected}},
	})
}

func TestAComponentThatIsUninstalledCanBeTakenOverOnlyAfterwards(t *testing.T) {
	waits := func(address, other string) option {
		return func(in *guard.Input) {
			in.Plan.Config = &tfjson.Config{RootModule: &tfjson.ConfigModule{Resources: []*tfjson.ConfigResource{
				{Address: address, DependsOn: list(other)}, {Address: other},
			}}}
		}
	}
	split := func(in *guard.Input) {
		in.Sources["uds_package.p"].Package.Components[0].Required = nil
		heir := in.Sources["uds_package.heir"].Package
		heir.Metadata.Name, heir.Components = "heir", heir.Components[:1]
	}
	changes := plan(update("p", "podinfo", "podinfo-2.0.0").was("optional_components", []any{"chart"}), create("heir", "podinfo-1.0.0"))
	prod := workload(t, running(attributes{"greeting": "prod"}))
	run(t, []scenario{
		{name: "afterwards", changes: changes, cluster: list(podinfo), with: []option{prod, split, waits("uds_package.heir", "uds_package.p")}},
		{name: "before", changes: changes, cluster: list(podinfo), with: []option{prod, split, waits("uds_package.p", "uds_package.heir")},
			want: list("block shared-release heir"), says: list("depends_on = [uds_package.p]")},
	})
}

func TestAReleaseThatStaysInTheRecordIsBlockedOnlyOnce(t *testing.T) {
	moved := func(in *guard.Input) { in.Sources["uds_package.p"].Package.Components[0].Charts[0].Namespace = "new" }
	movedEarlier := func(in *guard.Input) { in.Cluster.Records[0].Data.Components[0].Charts[0].Namespace = "new" }
	upgrade := plan(update("p", "podinfo", "podinfo-2.0.0"))
	run(t, []scenario{
		{name: "now", changes: upgrade, cluster: list(podinfo), with: []option{moved}, want: list("block component-dropped p")},
		{name: "earlier", changes: upgrade, cluster: list(podinfo), with: []option{moved, movedEarlier}, want: list("warn component-dropped p")},
	})
}

func TestDeployWouldFail(t *testing.T) {
	fresh := func() change { return create("p", "podinfo-1.0.0") }
	edited := func(edit func(*v1alpha1.ZarfPackage)) []option {
		return []option{func(in *guard.Input) { edit(in.Sources["uds_package.p"].Package) }}
	}
	elsewhere := edited(func(p *v1alpha1.ZarfPackage) { p.Components[2].Manifests[0].Namespace = "elsewhere" })
	extra, fails := []any{"extra"}, list("block deploy-would-fail p")
	run(t, []scenario{
		{name: "a second namespace that is not selected", changes: plan(fresh().to("namespace", "a")), with: elsewhere},
		{name: "one that is", changes: plan(fresh().to("namespace", "a").to("optional_components", extra)), with: elsewhere, want: fails},
		{name: "an override that is forbidden", changes: plan(fresh().to("namespace", "a")), want: fails,
			with: edited(func(p *v1alpha1.ZarfPackage) { p.Metadata.AllowNamespaceOverride = new(false) })},
		{name: "an unknown component", changes: plan(fresh().to("component", []any{attributes{"name": "extar"}})), want: fails, says: list("nearest name is extra")},
		{name: "a required one in the list", changes: plan(fresh().to("optional_components", []any{"raw"})), want: fails},
		{name: "a default beside blocks", changes: plan(fresh().to("optional_components", nil).to("component", []any{attributes{"name": "extra"}})),
			with: edited(func(p *v1alpha1.ZarfPackage) { p.Components[1].Required, p.Components[1].Default = nil, true })},
	})
}

func TestTheNamespaceHintIsGivenOnlyWhereZarfTakesAnOverride(t *testing.T) {
	twoNamespaces := func(in *guard.Input) { in.Sources["uds_package.p"].Package.Components[1].Manifests[0].Namespace = "b" }
	fresh, refused := plan(create("p", "podinfo-1.0.0")), list("block shared-release p")
	run(t, []scenario{
		{name: "one", changes: fresh, cluster: list(aliasPodinfo), want: refused, says: list("a namespace of its own")},
		{name: "two", changes: fresh, cluster: list(aliasPodinfo), with: []option{twoNamespaces}, want: refused, saysNot: list("namespace")},
	})
}

func TestNoWaiverIsOfferedThatHelmWouldDefeat(t *testing.T) {
	fresh, refused := plan(create("p", "podinfo-1.0.0")), list("block shared-release p")
	run(t, []scenario{
		{name: "the same raw manifests", changes: fresh, cluster: list(aliasPodinfo), want: refused, says: list("fail halfway"), saysNot: list("waiver")},
		{name: "perhaps others", changes: fresh, cluster: list(aliasPodinfo), with: []option{anotherBuild}, want: refused, says: list("waiver")},
	})
}

func TestUnsigned(t *testing.T) {
	off := attributes{"verify": false}
	enforced := []option{enforcing("unsigned")}
	run(t, []scenario{
		{name: "not enforced", changes: plan(create("p", "podinfo-1.0.0"))},
		{name: "unsigned", changes: plan(create("p", "podinfo-1.0.0")), with: enforced, want: list("block unsigned p")},
		{name: "signed", changes: plan(create("p", "signed-1.0.0")), with: enforced},
		{name: "not verified", changes: plan(create("p", "signed-1.0.0").to("signature_verification", off)), with: enforced, want: list("block unsigned p")},
		{name: "never read", changes: plan(create("p", "missing-1.0.0")), with: enforced, want: list("block unsigned p", "warn source-unverified p")},
		{name: "not deployed", changes: plan(keep("p", "podinfo")), cluster: list(podinfo), with: enforced},
	})
}

func TestDowngrade(t *testing.T) {
	for versions, lower := range map[[2]string]bool{
		{"1.10.0", "1.9.0"}: true, {"v0.82.0", "v0.81.1"}: true, {"1.0.0-uds.10", "1.0.0-uds.9"}: true,
		{"1.0.0", "1.0.0-rc.1"}: true, {"1.0.0-rc.1", "1.0.0-beta.2"}: true, {"1.0.0-rc.1", "1.0.0"}: false, {"1.2.0", "1.2.0-uds.0"}: false,
		{"0.50.0-upstream", "0.50.0-registry1"}: false, {"1.2.0-uds.3-unicorn", "1.2.0-uds.3-registry1"}: false,
		{"1.9.0", "1.10.0"}: false, {"1.0.0", "1.0.0+b"}: false, {"main", "1.0.0"}: false, {"1.0.0", ""}: false,
	} {
		in := scenario{changes: plan(update("p", "podinfo", "podinfo-2.0.0")), cluster: list(podinfo)}.input(t)
		in.Cluster.Records[0].Data.Metadata.Version, in.Sources["uds_package.p"].Package.Metadata.Version = versions[0], versions[1]
		if findings := guard.Check(in).Findings; (len(findings) == 1) != lower {
			t.Errorf("%s: %+v", versions, findings)
		}
	}
}

func TestOnlyWhatWasComparedCountsAsVerified(t *testing.T) {
	in := scenario{
		changes: plan(keep("a", "podinfo"), update("b", "my-chartonly", "chartonly-2.0.0"), create("c", "hook-1.0.0"), create("d", "other-1.0.0")),
		cluster: list(podinfo, aliasChartonly), with: []option{planning},
	}.input(t)
	in.Sources["uds_package.b"] = guard.Source{Deferred: true}
	if got := guard.Check(in).Verified; got != 2 {
		t.Errorf("%d packages are verified, want a and d", got)
	}
}
