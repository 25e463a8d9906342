package tfconfig_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/patcher"
	"github.com/tapguard/tapguard/test/bed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func address(t *testing.T, s string) tfconfig.Address {
	t.Helper()
	a, ok := tfconfig.ParseAddress(s)
	if !ok {
		t.Fatalf("%s is no address", s)
	}
	return a
}

// planProject has the engine plan the project of testdata.
func planProject(t *testing.T, engine string) (*tfconfig.Index, *tfjson.Plan) {
	t.Helper()
	dir, home := t.TempDir(), t.TempDir()
	project, err := txtar.ParseFile("testdata/project.txtar")
	must(t, err)
	must(t, txtar.Write(project, dir))
	program, err := bed.Program(engine)
	must(t, err)
	mirror, err := bed.Mirror(home)
	must(t, err)
	var out []byte
	for _, line := range []string{"init", "plan -var=http=true -out=plan", "show -json plan"} {
		cmd := exec.CommandContext(t.Context(), program, strings.Fields(line)...)
		cmd.Dir, cmd.Env = dir, append(bed.Env(home), "TF_CLI_CONFIG_FILE="+mirror)
		out, err = cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
	}
	var plan tfjson.Plan
	must(t, json.Unmarshal(out, &plan))
	cfg, diags := tfconfig.Load(tfconfig.NoRules(tfconfig.Dir{Path: dir}), func() (bool, error) { return engine == "tofu", nil })
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return cfg.Index, &plan
}

func TestLiveLookups(t *testing.T) {
	for _, engine := range []string{"tofu", "terraform"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			index, plan := planProject(t, engine)
			testPositions(t, index)
			testSettings(t, index.With(plan, "default"))
			testDependencies(t, change.NewGraph(plan, index.Expression))
		})
	}
}

func testPositions(t *testing.T, index *tfconfig.Index) {
	for resource, want := range map[string]string{
		`uds_package.each["a"]`:          "{main.tf 50}",
		`module.child.uds_package.inner`: "{child/main.tf.json 13}",
		`uds_package.inner`:              "{ 0}",
	} {
		if got := fmt.Sprint(index.Position(resource)); got != want {
			t.Errorf("%s is at %s, want %s", resource, got, want)
		}
	}
}

func testSettings(t *testing.T, plan *tfconfig.Plan) {
	for resource, want := range map[string]string{
		"uds_package.through_local":      "true false false",
		"uds_package.bare_depends_on":    "unknown null false",
		"module.child.uds_package.inner": "false true false",
		`uds_package.table["web"]`:       "true unknown false",
	} {
		var got []string
		for _, name := range []string{"insecure_force_http", "insecure_skip_tls_verification", "validate_packages_on_plan"} {
			switch v := plan.Setting(address(t, resource), name); {
			case !v.IsKnown():
				got = append(got, "unknown")
			case v.IsNull():
				got = append(got, "null")
			default:
				got = append(got, fmt.Sprint(v.True()))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %s, want %s", resource, got, want)
		}
	}
}

func testDependencies(t *testing.T, graph *change.Graph) {
	for _, c := range []struct{ resource, file, want string }{
		{`uds_package.through_local`, "out/1.tar", "terraform_data.version"},
		{`module.child.uds_package.inner`, "out/1.tar", "terraform_data.version"},
		{`uds_package.each["a"]`, "a.tar", `terraform_data.build["a"]`},
		{`uds_package.some["a"]`, "a.tar", `terraform_data.build["a"]`},
		{`uds_package.some["b"]`, "fixed.tar", ""},
		{`uds_package.table["web"]`, "web.tar", ""},
		{`uds_package.table["db"]`, "./built.tar", "terraform_data.mentions"},
		{`uds_package.row`, "web.tar", ""},
		{`uds_package.after_mention`, "built.tar", "terraform_data.mentions"},
		{`uds_package.bare_depends_on`, "built.tar", ""},
		{`uds_package.after_package`, "built.tar", ""},
	} {
		if got := strings.Join(graph.Builders(c.resource, c.file), " "); got != c.want {
			t.Errorf("the source of %s is built by %q, want %q", c.resource, got, c.want)
		}
	}
	if got := fmt.Sprint(graph.Awaits("uds_package.from_output", "source")); got != "[module.child.terraform_data.late]" {
		t.Errorf("the unknown source awaits %s", got)
	}
}

func TestAResourceThatWritesTheFileBuildsIt(t *testing.T) {
	writes := func(name, file string, action tfjson.Action) *tfjson.ResourceChange {
		return &tfjson.ResourceChange{Address: "local_file." + name, Mode: tfjson.ManagedResourceMode,
			Change: &tfjson.Change{Actions: tfjson.Actions{action}, After: map[string]any{"filename": file}}}
	}
	graph := change.NewGraph(&tfjson.Plan{ResourceChanges: []*tfjson.ResourceChange{
		writes("new", "./a.tar", tfjson.ActionCreate), writes("old", "a.tar", tfjson.ActionNoop), writes("other", "b.tar", tfjson.ActionCreate),
	}}, nil)
	if got := fmt.Sprint(graph.Builders("uds_package.p", "a.tar")); got != "[local_file.new]" {
		t.Error(got)
	}
}

func TestWhichProvider(t *testing.T) {
	requiring := func(entry string) string { return "terraform {\n  required_providers {\n    " + entry + "\n  }\n}\n" }
	for text, want := range map[string]bool{
		requiring(`uds = { source = "defenseunicorns/uds" }`):                                                     true,
		requiring(`zarf = { "source" = "mirror.example/DefenseUnicorns/UDS", configuration_aliases = [zarf.b] }`): true,
		requiring(`uds = { source = "acme/uds" }`):                                                                true,
		requiring(`uds = { source = "acme/zarf" }`) + `resource "uds_package" "p" {}`:                             true,
		requiring(`sky = { source = "acme/clouds" }`) + `# resource "uds_package" "p" {}`:                         false,
		requiring(`# uds = { source = "defenseunicorns/uds" }`):                                                   false,
	} {
		index := tfconfig.NewIndex([]patcher.Module{{Dir: ".", Calls: []string{""}, Files: []patcher.File{{Name: "main.tf", Text: []byte(text)}}}})
		if got := index.RequiresUDS(); got != want {
			t.Errorf("%s\nrequires UDS: %t", text, got)
		}
	}
}

func TestWhatIsNoAddress(t *testing.T) {
	for _, s := range []string{"", "a", "module.a", "module.a.b", "data.a.b", "a.b.c", "a.*", `a.b["${x}"]`, "a[0].b", "a.b[0][1]"} {
		if a, ok := tfconfig.ParseAddress(s); ok {
			t.Errorf("%q is read as %s", s, a)
		}
	}
}
