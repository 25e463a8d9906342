package guard_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/guard"
)

func Example() {
	// A plan that adopts my-podinfo, as "tofu show -json" gave it.
	data, err := os.ReadFile("../test/bed/testdata/recorded/alias-import-block/01-first.plan.json")
	if err != nil {
		log.Fatal(err)
	}
	in := guard.Input{Plan: new(tfjson.Plan), Refreshed: true, Sources: map[string]guard.Source{}}
	if err := json.Unmarshal(data, in.Plan); err != nil {
		log.Fatal(err)
	}

	// Needs says what to read. Here it is written out instead.
	for _, d := range guard.Needs(in).Deployments {
		in.Sources[d.Address] = guard.Source{Package: &v1alpha1.ZarfPackage{Metadata: v1alpha1.ZarfMetadata{Name: "podinfo"}}}
	}
	record := guard.Record{Secret: "zarf-package-my-podinfo", Name: "my-podinfo"}
	record.Data.Metadata.Name = "my-podinfo"
	in.Cluster = guard.Cluster{Reached: true, Records: []guard.Record{record}}

	for _, f := range guard.Check(in).Findings {
		fmt.Printf("%s %s: %s\n", f.Severity, f.Check, f.Summary)
	}
	// Output:
	// block name-mismatch: uds_package.p manages package "my-podinfo", but its source holds "podinfo"
}
