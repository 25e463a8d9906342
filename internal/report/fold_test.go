package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/internal/verdict"
)

// platformUpgrade has 45 releases, in which little but version labels changes.
func platformUpgrade() Report {
	label := verdict.FieldChange{Path: `metadata.labels["helm.sh/chart"]`, Action: verdict.FieldChanged, IsVersionLabel: true}
	changed := func(path string) verdict.FieldChange {
		return verdict.FieldChange{Path: path, Action: verdict.FieldChanged}
	}
	p := verdict.Preview{Address: "uds_package.core", Action: "update", Package: "core", From: "1.9.0", To: "1.10.0"}
	for i := range 45 {
		name := fmt.Sprint("app", i)
		p.Releases = append(p.Releases, verdict.ReleaseChange{Release: "ns/" + name, Action: verdict.Upgrade, Rendered: true, Objects: []verdict.ObjectChange{
			{Kind: "Service", Namespace: "ns", Name: name, Action: verdict.Update, Fields: []verdict.FieldChange{label}},
			{Kind: "Deployment", Namespace: "ns", Name: name, Action: verdict.Update, Restarts: true, Fields: []verdict.FieldChange{label}},
			{Kind: "CustomResourceDefinition", Name: name, Action: verdict.Update, Fields: []verdict.FieldChange{changed("spec.versions[v1].schema.a" + name)}},
			{Kind: "NetworkPolicy", Namespace: "ns", Name: name, Action: verdict.Update, Fields: []verdict.FieldChange{changed("spec.egress")}},
		}})
	}
	last := &p.Releases[44]
	last.Objects[1].Fields = append(last.Objects[1].Fields, verdict.FieldChange{Path: "image", Action: verdict.FieldChanged, IsImage: true, After: `"b"`})
	last.Objects[1].Images = []verdict.ImageChange{{Before: "r.example/sso:26.6", After: "r.example/sso:26.7"}}
	last.Objects = append(last.Objects,
		verdict.ObjectChange{Kind: "ConfigMap", Namespace: "ns", Name: "logs", Action: verdict.Update, Fields: []verdict.FieldChange{label, changed("data.days")}},
		verdict.ObjectChange{Kind: "PersistentVolumeClaim", Namespace: "ns", Name: "cache", Action: verdict.Delete, HoldsData: true})
	return Report{Previews: []verdict.Preview{p}}
}

func TestWhatIsRareStaysInSight(t *testing.T) {
	const want = `tf: preview: uds_package.core: update "core" 1.9.0 -> 1.10.0
  delete    PersistentVolumeClaim ns/cache  holds data
  restart   Deployment ns/app44             image sso:26.6 -> sso:26.7
  restart   44 Deployments                  version labels
              ns/app0, ns/app1, ns/app2, ns/app3, ns/app4, ns/app5, ns/app6, ns/app7, ns/app8, ns/app9, ns/app10,
              ns/app11, ns/app12, ns/app13, ns/app14, ns/app15, ns/app16, ns/app17, ns/app18, ns/app19, ns/app20,
              ns/app21, ns/app22, ns/app23, ns/app24, ns/app25, ns/app26, ns/app27, ns/app28, ns/app29, ns/app30 and 13 more
  update    45 CustomResourceDefinitions    schema
  update    ConfigMap ns/logs               data.days
  update    45 NetworkPolicies              spec.egress
  upgrade   45 releases
  and 45 objects whose version labels alone change

`
	if diff := cmp.Diff(want, written(t, platformUpgrade(), text)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestChangesThatAllDifferFitOnAScreenButForLostData(t *testing.T) {
	r := platformUpgrade()
	for i := range r.Previews[0].Releases {
		c := &r.Previews[0].Releases[i]
		c.Objects[3].Fields = []verdict.FieldChange{{Path: fmt.Sprint("spec.rule", i), Action: verdict.FieldAdded}}
		c.Effective = []verdict.ValueChange{{Path: "a", Action: verdict.ValueChanged}}
	}
	if got := written(t, r, text); strings.Count(got, "\n") > 40 || !strings.Contains(got, "sso:26.7") || !strings.Contains(got, "39 more releases") {
		t.Errorf("got\n%s", got)
	}

	for i := range r.Previews[0].Releases {
		r.Previews[0].Releases[i].Objects[0] = verdict.ObjectChange{Kind: "Namespace", Name: fmt.Sprint("n", i), Action: verdict.Delete, HoldsData: true}
	}
	if got := written(t, r, text); strings.Count(got, "holds data") != 46 {
		t.Errorf("got\n%s", got)
	}
}

func TestATextOfSeveralLinesIsADiff(t *testing.T) {
	got := changeLines("change", "data.conf", `"a\nb\nc\n"`, `"a\nB\nc\n"`)
	want := []string{"change  data.conf:", "  @@ -1,3 +1,3 @@", "   a", "  -b", "  +B", "   c"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
