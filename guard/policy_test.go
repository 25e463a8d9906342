package guard_test

import (
	"fmt"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/guard"
)

func TestWaivers(t *testing.T) {
	const address = `module.m["a.b[0]"].uds_package.p[1]`
	const short = `module.m["a.b[0]"].p[1]`
	waived, unused := list("waived source-unverified "+short), list("block source-unverified "+short, "warn unused-waiver")
	var scenarios []scenario
	for pattern, want := range map[string][]string{
		address:                               waived,
		`module.m["a.b[0]"].uds_package.p`:    waived,
		`module.m.uds_package.p`:              waived,
		`module.m.uds_package.p[1]`:           waived,
		`module.m.uds_package.p[10]`:          unused,
		`module.m["other"].uds_package.p`:     unused,
		`module.m["a.b[0]"].uds_package.p2`:   unused,
		`uds_package.p`:                       unused,
		`module.m["a.b[0]"].uds_package.p[0]`: unused,
		``:                                    unused,
	} {
		scenarios = append(scenarios, scenario{
			name: pattern, changes: plan(update(address, "podinfo", "gone-1")), cluster: list(podinfo),
			with: []option{waiving("source-unverified", pattern)}, want: want,
		})
	}
	swap := plan(update("p", "podinfo", "other-1.0.0"))
	run(t, append(scenarios,
		scenario{name: "of a check that cannot be waived", changes: swap, cluster: list(podinfo), with: []option{waiving("name-mismatch", "uds_package.p")},
			want: list("block name-mismatch p"), saysNot: list("allow")},
		scenario{name: "of another check", changes: plan(update("p", "podinfo", "gone-1")), cluster: list(podinfo), with: []option{waiving("shared-release", "uds_package.p")},
			want: list("block source-unverified p", "warn unused-waiver")},
		scenario{name: "that the apply may need", changes: swap, cluster: list(podinfo),
			with: []option{planning, sourceIs(guard.Source{Deferred: true}), waiving("shared-release", "uds_package.p")}},
	))
}

func TestProviderVersion(t *testing.T) {
	refused := list("block provider-version")
	requiring := func(provider, constraint string, version *string) []option {
		return []option{func(in *guard.Input) {
			in.Policy.Providers = []guard.Constraint{{Provider: provider, Version: constraint}}
			in.Versions = map[string]*string{uds: version}
		}}
	}
	scenarios := []scenario{
		{name: "unknown", with: requiring("defenseunicorns/uds", ">= 0", nil), want: refused},
		{name: "by host", with: requiring(uds, "0.4.0", new("0.5.0")), want: refused},
		{name: "on another host", with: requiring("example.com/defenseunicorns/uds", "0.4.0", new("0.5.0"))},
		{name: "not in use", with: requiring("hashicorp/aws", "~> 5.0", new("0.5.0"))},
		{name: "in use and not listed", want: refused, with: append(requiring("hashicorp/aws", "~> 5.0", nil), func(in *guard.Input) {
			in.Plan.Config = &tfjson.Config{ProviderConfigs: map[string]*tfjson.ProviderConfig{"aws": {FullName: "registry.terraform.io/hashicorp/aws"}}}
		})},
	}
	for _, c := range []struct {
		constraint, version string
		want                []string
	}{
		{"~> 0.5", "0.9.1", nil}, {"~> 0.5", "1.0.0", refused}, {"~> 0.5", "0.4.9", refused},
		{"~> 0.5.0", "0.5.7", nil}, {"~> 0.5.0", "0.6.0", refused},
		{"~> 1", "1.9.0", nil}, {"~> 1", "2.0.0", refused},
		{">= 0.4, != 0.5.0", "0.5.0", refused},
		{">= 0.4", "0.6.0-rc1", refused}, {"0.6.0-rc1", "0.6.0-rc1", nil},
		{"nonsense", "0.5.0", refused}, {">= 0", "nonsense", refused},
		{">= 0", "99999999999999999999.0.0", refused},
	} {
		scenarios = append(scenarios, scenario{name: fmt.Sprint(c), with: requiring("defenseunicorns/uds", c.constraint, &c.version), want: c.want})
	}
	run(t, scenarios)
}
