package zarfparity

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zarf-dev/zarf/src/api"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"github.com/zarf-dev/zarf/src/pkg/packager/filters"
	"github.com/zarf-dev/zarf/src/pkg/state"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/fact"
)

func TestSecretNames(t *testing.T) {
	for _, id := range []guard.ID{{Name: "podinfo"}, {Namespace: "team-a", Name: "podinfo"}} {
		zarf := state.DeployedPackage{Name: id.Name, NamespaceOverride: id.Namespace}
		if id.Secret() != zarf.GetSecretName() {
			t.Errorf("%s is in %s, but Zarf writes %s", id, id.Secret(), zarf.GetSecretName())
		}
	}
}

func TestRecordIsPartOfZarfs(t *testing.T) {
	var compare func(path string, ours, zarfs reflect.Type)
	compare = func(path string, ours, zarfs reflect.Type) {
		switch {
		case ours == zarfs || ours.Kind() == reflect.String && zarfs.Kind() == reflect.String:
		case ours.Kind() == reflect.Slice && zarfs.Kind() == reflect.Slice:
			compare(path, ours.Elem(), zarfs.Elem())
		case ours.Kind() == reflect.Struct && zarfs.Kind() == reflect.Struct:
			theirs := reflect.VisibleFields(zarfs)
			for field := range ours.Fields() {
				tag := field.Tag.Get("json")
				if i := slices.IndexFunc(theirs, func(f reflect.StructField) bool { return f.Tag.Get("json") == tag }); i >= 0 {
					compare(path+"."+tag, field.Type, theirs[i].Type)
				} else if tag != "-" {
					t.Errorf("Zarf has no %s.%s", path, tag)
				}
			}
		default:
			t.Errorf("%s is %s, but %s in Zarf", path, ours, zarfs)
		}
	}
	compare("record", reflect.TypeFor[fact.Record](), reflect.TypeFor[state.DeployedPackage]())
	compare("released record", reflect.TypeFor[guard.Record](), reflect.TypeFor[state.DeployedPackage]())
}

// Each component has a release of its name, and a rival has all of those, so
// that the shared-release finding lists the components that the guard expects.
func TestComponentSelection(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	compared := 0
	for range 1000 {
		pkg := v1alpha1.ZarfPackage{Kind: v1alpha1.ZarfPackageConfig, Metadata: v1alpha1.ZarfMetadata{Name: "p"}}
		var rival state.DeployedComponent
		var asked []string
		for i := range 5 {
			c := v1alpha1.ZarfComponent{Name: fmt.Sprint("c", i), Required: new(random.IntN(4) == 0), Default: random.IntN(2) == 0}
			c.Only.LocalOS = pick("", "", runtime.GOOS, "windows")
			c.Charts = []v1alpha1.ZarfChart{{Name: c.Name, Namespace: "n"}}
			if !c.IsRequired() {
				c.DeprecatedGroup = pick("", "", "g")
				if random.IntN(3) == 0 {
					asked = append(asked, c.Name)
				}
			}
			pkg.Components = append(pkg.Components, c)
			rival.InstalledCharts = append(rival.InstalledCharts, state.InstalledChart{Namespace: "n", ChartName: c.Name})
		}
		// With nothing asked for, the provider does not let Zarf choose.
		chosen, err := filters.Apply(api.NewPackageDefinitionFromV1alpha1(pkg), filters.ForDeploy(strings.Join(asked, ","), false))
		if len(asked) == 0 || err != nil {
			continue
		}
		chosen, err = filters.Apply(chosen, filters.ByLocalOS(runtime.GOOS))
		if err != nil {
			t.Fatal(err)
		}
		var want []string
		for _, c := range chosen.AsV1alpha1().Components {
			want = append(want, "n/"+c.Name)
		}
		slices.Sort(want)
		if got := takenOver(t, &pkg, asked, rival); !slices.Equal(got, want) {
			t.Fatalf("asking %q of %+v:\ngot %q, Zarf deploys %q", asked, pkg.Components, got, want)
		}
		compared++
	}
	if compared < 300 {
		t.Errorf("only %d packages were compared", compared)
	}
}

func takenOver(t *testing.T, pkg *v1alpha1.ZarfPackage, asked []string, rival state.DeployedComponent) []string {
	t.Helper()
	in := guard.Input{
		Sources: map[string]guard.Source{"uds_package.p": {Package: pkg}},
		Cluster: guard.Cluster{Reached: true, Records: []guard.Record{{Secret: "zarf-package-rival"}}},
	}
	stored, err := json.Marshal(state.DeployedPackage{Name: "rival", DeployedComponents: []state.DeployedComponent{rival}})
	if err != nil || json.Unmarshal(stored, &in.Cluster.Records[0]) != nil {
		t.Fatalf("Zarf's record does not decode: %s, %v", stored, err)
	}
	var optional []any
	for _, name := range asked {
		optional = append(optional, name)
	}
	in.Plan = &tfjson.Plan{ResourceChanges: []*tfjson.ResourceChange{{
		Address: "uds_package.p", Mode: tfjson.ManagedResourceMode, Type: "uds_package", ProviderName: "defenseunicorns/uds",
		Change: &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionCreate}, After: map[string]any{"optional_components": optional}},
	}}}
	var releases []string
	for _, f := range guard.Check(in).Findings {
		for _, e := range f.Effects {
			if e.Kind == "release" {
				releases = append(releases, e.Name)
			}
		}
	}
	return releases
}
