package main

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/test/bed"
)

var clusters bed.Pool

func TestMain(m *testing.M) {
	defer clusters.Close()
	m.Run()
}

func TestSchemaIsTheRecordedOne(t *testing.T) {
	r := newReplay(t, "")
	var got tfjson.ProviderSchemas
	var want tfjson.ProviderSchema
	r.check(json.Unmarshal(r.tofu("providers", "schema", "-json"), &got))
	r.check(json.Unmarshal(r.read(bed.Data("provider-schema.json")), &want))

	diff := cmp.Diff(&want, got.Schemas["registry.opentofu.org/defenseunicorns/uds"],
		cmpopts.IgnoreFields(tfjson.SchemaAttribute{}, "Description", "DescriptionKind"),
		cmpopts.IgnoreFields(tfjson.SchemaBlock{}, "Description", "DescriptionKind"),
		cmp.Comparer(cty.Type.Equals))
	if diff != "" {
		t.Errorf("schema (-recorded +got):\n%s", diff)
	}
}

// scenarios are the steps behind recordings in the bed's testdata/recorded.
var scenarios = map[string]func(r *replay){
	"lifecycle": func(r *replay) {
		r.plan("01-create").apply("02-apply-create")
		r.plan("03-noop")
		r.plan("04-upgrade").apply("05-apply-upgrade")
		r.plan("06-remove-optional").apply("07-apply-remove-optional")
		r.plan("08-replace", "-replace=uds_package.p")
		r.plan("09-refresh-only", "-refresh-only")
		r.plan("10-moved")
		r.plan("11-forget")
	},
	"namespace": func(r *replay) {
		r.plan("01-create").apply("02-apply-create")
		r.plan("03-change-ns").apply("04-apply-change-ns")
		r.plan("05-cbd")
		r.tofu("state", "rm", "uds_package.p")
		r.write("import.tf", "import {\n to = uds_package.p\n id = \"team-b:podinfo\"\n}")
		r.plan("06-import-ns")
		r.plan("07-import-ns-omitted")
	},
	"alias-chartonly": func(r *replay) {
		r.deployOutside("chartonly", "my-chartonly", "")
		r.plan("01-first").apply("02-apply-first")
		r.plan("03-again")
		r.plan("04-destroy", "-destroy").apply("05-apply-destroy")
	},
	"alias-import-cli": func(r *replay) {
		r.deployOutside("podinfo", "my-podinfo", "")
		r.cluster("01-aliased")
		r.configure("03-first")
		r.tofu("import", "uds_package.p", "my-podinfo")
		r.plan("03-first").applyFails("04-apply-first")
		r.plan("05-again")
		r.plan("06-destroy", "-destroy").apply("07-apply-destroy")
	},
	"canonical-exists-create": func(r *replay) {
		r.check(r.bed.AddRecord(r.t.Context(), "canonical-podinfo-1.0.0"))
		if r.plan("01-create"); r.command("apply", "plan").Run() == nil {
			r.t.Error("a second create of one package succeeded")
		}
	},
	"import-with-optional": func(r *replay) {
		r.deployOutside("podinfo", "podinfo", `optional_components = ["extra"]`)
		r.plan("01-first").apply("02-apply-first")
		r.plan("03-destroy", "-destroy").apply("04-apply-destroy")
	},
	"source-different-name": func(r *replay) {
		r.plan("01-create").apply("02-apply-create")
		r.plan("03-swap").apply("04-apply-swap")
		r.plan("05-destroy", "-destroy").apply("06-apply-destroy")
	},
	"timeouts-only": func(r *replay) {
		r.write("pkg.tar.zst", string(r.read(bed.Package("podinfo", "1.0.0"))))
		r.plan("01-create").apply("02-apply-create")
		r.write("pkg.tar.zst", "")
		r.plan("03-source-gone").apply("07-after")
		r.plan("08-timeouts-and-vars-source-gone").applyFails("09-apply-timeouts-and-vars-source-gone")
	},
	"id-known-name-changes": func(r *replay) {
		r.write("pkg.tar.zst", string(r.read(bed.Package("podinfo", "1.0.0"))))
		r.plan("01-create").apply("02-apply-create")
		r.write("pkg.tar.zst", string(r.read(bed.Package("other", "1.0.0"))))
		r.env = append(r.env, "UDS_DEFAULT_ARCHITECTURE=arm64")
		r.plan("03-arch").applyFails("04-apply-arch")
	},
	"removed-behind-back": func(r *replay) {
		r.plan("01-create").apply("02-apply-create")
		r.check(r.bed.Wipe(r.t.Context()))
		r.plan("03-with-refresh")
		r.plan("04-no-refresh", "-refresh=false").apply("05-apply-no-refresh")
	},
	"sensitive-values": func(r *replay) { r.plan("01-create") },
	"unknown-source":   func(r *replay) { r.plan("01-create") },
}

func TestPlansAndClustersAreTheRecordedOnes(t *testing.T) {
	for name, steps := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			steps(newReplay(t, name))
		})
	}
}
