package dropin

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/test/bed"
)

const withOutput = patchedResource + "output \"seen\" {\n  value = terraform_data.patched.output\n}\n"

func TestEveryFlagIsRouted(t *testing.T) {
	listed := regexp.MustCompile(`(?m)^  -([a-z-]+)(=| ')?`)
	forEngines(t, allEngines, func(s *site) {
		seen := 0
		for _, command := range []string{"plan", "apply", "destroy", "refresh", "import"} {
			help, _ := s.run(0, s.engine, command, "-help")
			for _, m := range listed.FindAllStringSubmatch(help, -1) {
				seen++
				if !engine.RoutesFlag(m[1]) {
					s.Errorf("%s -%s has no route", command, m[1])
				}
				if flags, _, err := engine.ParseFlags([]string{"-" + m[1], "true"}); err != nil || flags.Check(command) != nil {
					s.Errorf("tf refuses %s -%s", command, m[1])
				}
			}
		}
		if seen < 40 {
			s.Errorf("only %d flags were found in the help", seen)
		}
	})
}

func TestTerragrunt(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		terragrunt := must(bed.Program("terragrunt"))(s.T)
		s.write("module/main.tf", withOutput+"variable \"from_terragrunt\" {}\n")
		s.write("unit/tap.hcl", rule+"guard {}\n")
		s.write("unit/terragrunt.hcl", "terraform {\n  source = \"../module\"\n}\ninputs = { from_terragrunt = 1 }\n")
		s.env = append(s.env, "TG_TF_PATH="+s.tf, "TG_NON_INTERACTIVE=true", "TG_WORKING_DIR="+s.path("unit"))
		s.run(2, terragrunt, "plan", "-detailed-exitcode", "-out=saved")
		s.run(0, terragrunt, "apply", "saved")
		if seen, _ := s.run(0, terragrunt, "output", "-raw", "seen"); seen != "by rule" {
			s.Errorf("output %q", seen)
		}
		stdout, _ := s.run(0, terragrunt, "destroy", "-auto-approve")
		s.contains(stdout, "Destroy complete! Resources: 1 destroyed.")
	})
}

func TestTerraformExec(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		// terraform-exec has its child killed when the thread that started it ends,
		// so that thread must not fall to withoutPrivilege in another test.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()

		s.write("tap.hcl", rule+"guard {}\n")
		s.write("main.tf", withOutput)
		tf := must(tfexec.NewTerraform(s.work, s.tf))(s.T)
		env := map[string]string{}
		for _, setting := range s.env {
			name, value, _ := strings.Cut(setting, "=")
			env[name] = value
		}
		s.check(tf.SetEnv(tfexec.CleanEnv(env)))
		ctx := s.Context()

		s.check(tf.Init(ctx))
		if !must(tf.Validate(ctx))(s.T).Valid {
			s.Error("not valid")
		}
		if !must(tf.Plan(ctx, tfexec.Out("saved")))(s.T) {
			s.Error("no changes")
		}
		plan := must(tf.ShowPlanFile(ctx, "saved"))(s.T)
		if input := plan.PlannedValues.RootModule.Resources[0].AttributeValues["input"]; input != "by rule" {
			s.Errorf("planned input %v", input)
		}
		s.check(tf.Apply(ctx, tfexec.DirOrPlan("saved")))
		s.check(tf.Refresh(ctx))
		if seen := must(tf.Show(ctx))(s.T).Values.Outputs["seen"].Value; seen != "by rule" {
			s.Errorf("output %v", seen)
		}
		var events bytes.Buffer
		s.check(tf.DestroyJSON(ctx, &events))
		s.contains(events.String(), `"operation":"destroy"`)
		s.check(tf.Import(ctx, "terraform_data.patched", "id"))
	})
}

func TestLinkedAsTheEngine(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		name := filepath.Base(s.engine)
		s.write("tap.hcl", rule)
		s.write("main.tf", withOutput)
		// Ahead of the engine are a link to tf and a copy of it.
		for _, dir := range []string{"../copy", "../engine"} {
			s.check(os.Mkdir(s.path(dir), 0o755))
		}
		for _, link := range []string{"tofu", "terraform"} {
			s.check(os.Symlink(s.tf, s.path("../bin/"+link)))
		}
		s.run(0, "cp", s.tf, "../copy/"+name)
		s.check(os.Symlink(s.engine, s.path("../engine/"+name)))
		want, _ := s.run(0, s.engine, "version")
		s.env = append(s.env, "TAPGUARD_ENGINE=", "PATH="+strings.Join([]string{s.path("../bin"), s.path("../copy"), s.path("../engine")}, ":"))

		linked := s.path("../bin/" + name)
		if stdout, stderr := s.run(0, linked, "version"); stdout != want || stderr != "" {
			s.Errorf("version printed %q and %q", stdout, stderr)
		}
		stdout, _ := s.run(0, linked, "apply", "-auto-approve")
		s.contains(stdout, `seen = "by rule"`)
	})
}

func TestShimOfTheSetupActionsIsPassedOver(t *testing.T) {
	forEngines(t, []string{"tofu"}, func(s *site) {
		s.write("tap.hcl", rule+"guard {}\n")
		s.write("main.tf", patchedResource)
		s.script("../bin/tofu", `"$0-bin" "$@" > published; exit 0`)
		s.check(os.Symlink(s.engine, s.path("../bin/tofu-bin")))
		s.env = append(s.env, "TAPGUARD_ENGINE=", "PATH="+s.path("../bin"))
		if s.run(2, s.tf, "plan", "-detailed-exitcode"); s.exists("published") {
			s.Error("the shim ran")
		}
	})
}

func TestUnusableEngine(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, chosen, want string }{
		"none":    {"", "", "no engine found: install OpenTofu or Terraform"},
		"missing": {"", "absent", `TAPGUARD_ENGINE is "absent"`},
		"too old": {"echo 'Terraform v1.4.7'", "", "Terraform v1.4.7 is too old"},
		"other":   {"echo hello", "", "neither OpenTofu nor Terraform"},
		"loop":    {`exec "$TF" "$@"`, "", "starts tf again"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "tofu")
			s.write("tap.hcl", rule)
			s.write("main.tf", patchedResource)
			if c.script != "" {
				s.script("../bin/terraform", c.script)
			}
			s.env = append(s.env, "TAPGUARD_ENGINE="+c.chosen, "PATH="+s.path("../bin"), "TF="+s.tf)
			stdout, stderr := s.run(1, s.tf, "plan")
			if s.contains(stderr, "tf: error: ", c.want); stdout != "" {
				t.Errorf("stdout %q", stdout)
			}
		})
	}
}

func TestBackendsThatPlanElsewhere(t *testing.T) {
	forEngines(t, []string{"tofu"}, func(s *site) {
		s.write("tap.hcl", rule)
		s.write("main.tf", patchedResource)
		for name, text := range map[string]string{
			"backend.tf":      "terraform {\n  cloud {}\n}\n",
			"backend.tofu":    "terraform {\n  backend \"remote\" {}\n}\n",
			"backend.tf.json": "{\"terraform\":\n{\"backend\": {\"remote\": {}}}}",
		} {
			s.write(name, text)
			for _, command := range []string{"plan", "apply", "destroy", "refresh"} {
				_, stderr := s.run(1, s.tf, command)
				s.contains(stderr, name+":2:", "plans on another machine")
			}
			s.check(os.Remove(s.path(name)))
		}
		s.write("backend.tf", "terraform {\n  cloud {}\n}\n")
		s.write("local_override.tf", "terraform {\n  backend \"local\" {}\n}\n")
		s.run(0, s.tf, "init")
		s.run(0, s.tf, "plan")
	})
}

func TestEngineErrorsAreTracedToTheRule(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.write("tap.hcl", "resource \"terraform_data\" {\n  name_match = [\"patched\"]\n  add {\n    path  = \"/triggers_replace\"\n    value = var.absent\n  }\n}\n")
		s.write("main.tf", patchedResource+"output \"own\" {\n  value = local.absent\n}\n")
		for _, command := range [][]string{{"validate"}, {"validate", "-json"}, {"validate", "-no-color"}} {
			_, stderr := s.run(1, s.tf, command...)
			s.contains(stderr, "main.tf line 3 was written by the rule at tap.hcl:3", "main.tf line 6 is line 5 of your file")
		}
		_, stderr := s.run(1, s.tf, "plan", "-json")
		s.contains(stderr, "tf: hint: main.tf line ")
	})
}
