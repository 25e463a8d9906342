package guard_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/guard"
)

// rebuilt changes what the source of uds_package.p holds.
func rebuilt(edit func(*v1alpha1.ZarfPackage)) option {
	return func(in *guard.Input) { edit(in.Sources["uds_package.p"].Package) }
}

func named(name string) option {
	return rebuilt(func(p *v1alpha1.ZarfPackage) { p.Metadata.Name = name })
}

// In podinfo, these are the places of the components.
const (
	chartComponent = iota
	rawComponent
	extraComponent
)

var (
	withoutChart = rebuilt(func(p *v1alpha1.ZarfPackage) { p.Components = p.Components[rawComponent:] })
	withoutRaw   = rebuilt(func(p *v1alpha1.ZarfPackage) { p.Components = p.Components[:rawComponent] })
)

func TestSharedRelease(t *testing.T) {
	refused, warned := list("block shared-release p"), list("warn shared-release p")
	fresh := plan(create("p", "podinfo-1.0.0"))
	chart := func(edit func(*v1alpha1.ZarfComponent)) option {
		return rebuilt(func(p *v1alpha1.ZarfPackage) {
			p.Components[chartComponent].Required = new(false)
			edit(&p.Components[chartComponent])
			p.Components = append(p.Components[:rawComponent], v1alpha1.ZarfComponent{Name: "spare"})
		})
	}
	withSpare := plan(create("p", "podinfo-1.0.0").to("optional_components", []any{"spare"}))
	run(t, []scenario{
		{name: "by releaseName", changes: plan(create("p", "other-1.0.0")), cluster: list(podinfo), want: refused, with: []option{rebuilt(func(p *v1alpha1.ZarfPackage) {
			p.Components[chartComponent].Charts[0].ReleaseName, p.Components[chartComponent].Charts[0].Namespace = "podinfo", "podinfo"
		})}},
		{name: "by an override to its own namespace", changes: plan(create("p", "podinfo-1.0.0").to("namespace", "podinfo")), cluster: list(podinfo), want: refused},
		{name: "alias in the same namespace", changes: plan(create("p", "podinfo-1.0.0").to("namespace", "team-a")), cluster: list(aliasTeamA), want: refused},
		{name: "raw manifests and one checksum", changes: fresh, cluster: list(aliasPodinfo), with: []option{withoutChart}, want: refused},
		{name: "raw manifests and two checksums", changes: plan(create("p", "podinfo-2.0.0")), cluster: list(aliasPodinfo), with: []option{withoutChart}, want: warned},
		{name: "two planned packages", changes: plan(create("a", "podinfo-1.0.0"), create("p", "podinfo-1.0.0")), with: []option{named("copy")}, want: refused},
		{name: "two planned packages, waived at the first", changes: plan(create("a", "podinfo-1.0.0"), create("p", "podinfo-1.0.0")),
			with: []option{named("copy"), waiving("shared-release", "uds_package.a")}, want: list("waived shared-release p")},
		{name: "a create beside an update that has it", changes: plan(create("p", "podinfo-1.0.0"), update("z", "podinfo", "podinfo-2.0.0")),
			cluster: list(podinfo), with: []option{named("copy")}, want: refused},
		{name: "a create beside an update that gains one release and has another", cluster: list(podinfo), want: refused,
			changes: plan(update("a", "podinfo", "podinfo-1.0.0"), create("p", "podinfo-1.0.0")),
			with:    []option{named("copy"), editing(func(r *guard.Record) { r.DeployedComponents = r.DeployedComponents[rawComponent:] })}},
		{name: "a create beside a replacement that has it", changes: plan(replace("a", "podinfo", "podinfo-1.0.0"), create("p", "podinfo-1.0.0")),
			cluster: list(podinfo), with: []option{named("copy"), withoutRaw}, want: refused, saysNot: list("-target")},
		{name: "the owner is deleted, but not first", changes: plan(remove("old", "my-podinfo"), create("p", "podinfo-1.0.0")), cluster: list(aliasPodinfo),
			want: refused, says: list("tf apply -target=uds_package.old")},
		{name: "its own old record is deleted last", changes: plan(planned("create,delete", "p", "podinfo", "podinfo-1.0.0").to("namespace", "podinfo")),
			cluster: list(podinfo), want: refused, says: list("create_before_destroy")},
		{name: "new overlap on update", changes: plan(update("p", "other", "podinfo-1.0.0")), cluster: list(podinfo, other), with: []option{named("other")},
			want: list("block shared-release p", "block component-dropped p")},
		{name: "old overlap on update", changes: plan(update("p", "chartonly", "chartonly-2.0.0")), cluster: list(bothChartonly), want: warned},
		{name: "dropping a shared component", cluster: list(podinfoExtra), want: list("block shared-release p", "warn shared-release p"),
			changes: plan(update("p", "podinfo", "podinfo-1.0.0").was("optional_components", []any{"extra"})),
			with: []option{func(in *guard.Input) {
				twin := in.Cluster.Records[0]
				twin.Secret, twin.Name = "zarf-package-twin", "twin"
				in.Cluster.Records = append(in.Cluster.Records, twin)
			}}},

		{name: "both owners are deleted", changes: plan(remove("a", "chartonly"), remove("b", "my-chartonly")), cluster: list(bothChartonly)},
		{name: "its own old record is deleted first", changes: plan(replace("p", "podinfo", "podinfo-1.0.0").to("namespace", "podinfo")), cluster: list(podinfo)},
		{name: "alias in another namespace", changes: fresh, cluster: list(aliasTeamA)},
		{name: "releaseName leads away", changes: plan(create("p", "chartonly-1.0.0")), cluster: list(aliasChartonly),
			with: []option{rebuilt(func(p *v1alpha1.ZarfPackage) { p.Components[chartComponent].Charts[0].ReleaseName = "second" })}},

		{name: "unselected component", changes: withSpare, cluster: list(aliasPodinfo), with: []option{chart(func(*v1alpha1.ZarfComponent) {})}},
		{name: "selected by a component block", cluster: list(aliasPodinfo), with: []option{chart(func(*v1alpha1.ZarfComponent) {})}, want: refused,
			changes: plan(create("p", "podinfo-1.0.0").to("optional_components", nil).to("component", []any{attributes{"name": "chart"}}))},
		{name: "a default, with nothing asked for", changes: fresh, cluster: list(aliasPodinfo), with: []option{chart(func(c *v1alpha1.ZarfComponent) { c.Default = true })}},
		{name: "a default, with another asked for", changes: withSpare, cluster: list(aliasPodinfo), want: list("block shared-release p", "block deploy-would-fail p"),
			with: []option{chart(func(c *v1alpha1.ZarfComponent) { c.Default = true })}},
		{name: "a default, with another of its group asked for", changes: withSpare, cluster: list(aliasPodinfo),
			with: []option{chart(func(c *v1alpha1.ZarfComponent) { c.Default, c.DeprecatedGroup = true, "spare" })}},
		{name: "for another operating system", changes: fresh, cluster: list(aliasPodinfo),
			with: []option{chart(func(c *v1alpha1.ZarfComponent) { c.Required, c.Only.LocalOS = new(true), "windows" })}},
		{name: "for this operating system", changes: fresh, cluster: list(aliasPodinfo), want: refused,
			with: []option{chart(func(c *v1alpha1.ZarfComponent) { c.Required, c.Only.LocalOS = new(true), runtime.GOOS })}},
	})
}

func TestComponentDropped(t *testing.T) {
	refused, warned := list("block component-dropped p"), list("warn component-dropped p")
	extra, extraBlock := []any{"extra"}, []any{attributes{"name": "extra"}}
	upgrade := func() change { return update("p", "podinfo", "podinfo-2.0.0") }
	extraIs := func(edit func(*v1alpha1.ZarfComponent)) option {
		return rebuilt(func(p *v1alpha1.ZarfPackage) { edit(&p.Components[extraComponent]) })
	}
	scenarios := []scenario{
		{name: "added behind the engine's back", changes: plan(upgrade()), want: refused},
		{name: "from the list to blocks", want: refused, says: list("component {\n  name = \"extra\"\n}"),
			changes: plan(upgrade().was("optional_components", extra).to("optional_components", nil).to("component", []any{attributes{"name": "chart"}}))},
		{name: "gone from the new version", changes: plan(upgrade().was("optional_components", extra)), want: list("block deploy-would-fail p"), says: list("the new source lacks extra"),
			with: []option{rebuilt(func(p *v1alpha1.ZarfPackage) { p.Components = p.Components[:extraComponent] })}},
		{name: "optional in the new version", changes: plan(upgrade().to("optional_components", extra)), want: refused, says: list(`["chart", "extra"]`),
			with: []option{rebuilt(func(p *v1alpha1.ZarfPackage) { p.Components[chartComponent].Required = nil })}},
		{name: "unknown list", changes: plan(upgrade().imported().unknown("optional_components")), want: refused},
		{name: "unknown list in a plan", changes: plan(upgrade().imported().unknown("optional_components")), with: []option{planning}, want: warned},
		{name: "source left for the apply", changes: plan(upgrade().imported()), with: []option{planning, sourceIs(guard.Source{Deferred: true})}, want: warned},
		{name: "it has no release", changes: plan(upgrade()), want: warned,
			with: []option{editing(func(r *guard.Record) { r.DeployedComponents[extraComponent].InstalledCharts = nil })}},

		{name: "listed", changes: plan(upgrade().imported().to("optional_components", extra))},
		{name: "in a block", changes: plan(upgrade().imported().to("optional_components", nil).to("component", extraBlock))},
		{name: "its block is dropped", changes: plan(upgrade().was("optional_components", nil).was("component", extraBlock))},
		{name: "tracked, and the list is unknown", changes: plan(upgrade().was("optional_components", extra).unknown("optional_components"))},
		{name: "required in the new version", changes: plan(upgrade()), with: []option{extraIs(func(c *v1alpha1.ZarfComponent) { c.Required = new(true) })}},
		{name: "its release moves to another component", changes: plan(upgrade().to("optional_components", extra)), with: []option{
			editing(func(r *guard.Record) { r.Data.Components[chartComponent].Required = nil }),
			rebuilt(func(p *v1alpha1.ZarfPackage) { p.Components[chartComponent].Name = "renamed" }),
		}},
	}
	for i := range scenarios {
		scenarios[i].cluster = list(podinfoExtra)
	}
	run(t, scenarios)
}

func TestRecordListsItsOptionalComponentsAndReleases(t *testing.T) {
	r := clusterWith(t, podinfoExtra).Records[0]
	if got := r.Optional(); !slices.Equal(got, list("extra")) {
		t.Errorf("optional components: %q", got)
	}
	if got := r.Releases(); len(got) != 3 || got[0].String() != "podinfo/podinfo" {
		t.Errorf("releases: %v", got)
	}
}
