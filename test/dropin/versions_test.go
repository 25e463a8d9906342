package dropin

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

const usesShell = shellProvider + `provider "shell" {
  alias = "other"
}

resource "shell_script" "a" {
  provider = shell.other
  script   = ": } \\\" \"provider_versions\": {"
}

resource "terraform_data" "builtin" {
  input = 123456789012345678901234567890.5
}
`

func (s *site) host() string {
	if strings.Contains(s.Name(), "tofu") {
		return "registry.opentofu.org"
	}
	return "registry.terraform.io"
}

// addsVersions checks that tf prints what the engine does, and the key.
func (s *site) addsVersions(want string, args ...string) string {
	s.Helper()
	bare, _ := s.run(0, s.engine, args...)
	got, stderr := s.run(0, s.tf, args...)
	want = strings.ReplaceAll(want, "SHELL", s.host()+"/tapguard/shell")
	if expected := strings.TrimSuffix(bare, "}\n") + `,"provider_versions":` + want + "}\n"; got != expected || stderr != "" {
		s.Errorf("tf %q printed\n%s%s\nwant\n%s", args, got, stderr, expected)
	}
	return got
}

func TestProviderVersions(t *testing.T) {
	forEngines(t, allEngines, func(s *site) {
		s.addsVersions(`{}`, "show", "-json")
		s.write("main.tf", usesShell)
		s.run(0, s.tf, "init")
		s.run(0, s.tf, "plan", "-out=old")
		var plan tfjson.Plan
		s.check(json.Unmarshal([]byte(s.addsVersions(`{"SHELL":"1.0.0"}`, "show", "-json", "old")), &plan))
		var schemas tfjson.ProviderSchemas
		s.check(json.Unmarshal([]byte(s.addsVersions(`{"SHELL":"1.0.0"}`, "providers", "schema", "-json")), &schemas))
		s.run(0, s.tf, "apply", "old")
		var state tfjson.State
		s.check(json.Unmarshal([]byte(s.addsVersions(`{"SHELL":"1.0.0"}`, "show", "-json")), &state))
		if len(plan.ResourceChanges) != 2 || len(schemas.Schemas) != 2 || len(state.Values.RootModule.Resources) != 2 {
			s.Error("terraform-json lost something")
		}

		// An upgrade, to a pre-release, and a provider from another host.
		s.publish(s.host(), "2.0.0-rc.1")
		s.publish("registry.example.com", "3.0.0")
		s.write("versions_override.tf", `terraform {
  required_providers {
    shell = { source = "tapguard/shell", version = "2.0.0-rc.1" }
    own   = { source = "registry.example.com/tapguard/shell" }
  }
}`)
		s.run(0, s.tf, "init", "-upgrade")
		const upgraded = `{"registry.example.com/tapguard/shell":"3.0.0","SHELL":"2.0.0-rc.1"}`
		s.addsVersions(`{"SHELL":"1.0.0"}`, "show", "-json", "old")
		s.addsVersions(upgraded, "show", "-json", "terraform.tfstate")
		s.addsVersions(upgraded, "providers", "schema", "-json")

		s.env = append(s.env, "TF_CLI_ARGS_show=-json")
		s.addsVersions(`{"SHELL":"1.0.0"}`, "-chdir="+s.work, "show", "old", "-no-color")
		if stdout, stderr := s.run(1, s.tf, "show", "missing"); stdout != "" || strings.Contains(stderr, "tf:") {
			s.Errorf("printed %q and %q", stdout, stderr)
		}
	})
}

func TestVersionsOfAnEncryptedPlan(t *testing.T) {
	forEngines(t, []string{"tofu", "tofu-oldest"}, func(s *site) {
		s.env = append(s.env, `TF_ENCRYPTION=key_provider "pbkdf2" "k" {
  passphrase = "long enough to be accepted"
  iterations = 200000
}
method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
plan { method = method.aes_gcm.m }`)
		s.write("main.tf", usesShell)
		s.run(0, s.tf, "init")
		s.run(0, s.tf, "plan", "-out=sealed")
		s.contains(s.read("sealed"), "encrypted_data")
		s.addsVersions(`{"SHELL":"1.0.0"}`, "show", "-json", "sealed")
	})
}

func TestOverriddenProviderHasNoVersion(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.write("main.tf", usesShell)
		s.run(0, s.tf, "init")
		s.addsVersions(`{"SHELL":"1.0.0"}`, "providers", "schema", "-json")
		s.write("../cli.tfrc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n    \"TapGuard/shell\" = %[1]q\n    \"unused/one\" = %[1]q\n  }\n}\n", s.publish("dev", "0.0.0")))
		s.run(0, s.tf, "plan", "-out=saved")
		s.addsVersions(`{"SHELL":null}`, "show", "-json", "saved")
		s.addsVersions(`{"SHELL":null}`, "providers", "schema", "-json")
		s.check(os.Remove(s.path(".terraform.lock.hcl")))
		s.addsVersions(`{"SHELL":null}`, "providers", "schema", "-json")
	})
}

func TestReattachedProviderHasNoVersion(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.write("main.tf", usesShell)
		s.run(0, s.tf, "init")
		reattach := s.startProvider()
		s.env = append(s.env, "TF_REATTACH_PROVIDERS="+strings.Replace(reattach, "registry.opentofu.org/", "", 1))
		s.addsVersions(`{"SHELL":null}`, "providers", "schema", "-json")
	})
}

func TestSchemaCache(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.write("main.tf", shellProvider)
		s.run(0, s.tf, "init")
		s.script("../bin/counted", fmt.Sprintf(`[ "$1" != providers ] || echo >> '%s'; exec '%s' "$@"`, s.path("../runs"), s.engine))
		s.env = append(s.env, "TAPGUARD_ENGINE="+s.path("../bin/counted"))
		export := func(what string, wantRuns int) {
			s.Helper()
			s.write("../runs", "")
			s.addsVersions(`{"SHELL":"1.0.0"}`, "providers", "schema", "-json")
			if runs := len(s.read("../runs")); runs != wantRuns {
				s.Errorf("%s: the engine ran %d times, want %d", what, runs, wantRuns)
			}
		}
		export("first", 1)
		export("again", 0)
		s.write("outputs.tf", "output \"o\" {\n  value = 1\n}\n")
		export("after an edit that adds no provider", 0)
		s.write("builtin.tf", patchedResource)
		export("after one that does", 1)
		s.run(0, s.tf, "apply", "-auto-approve")
		s.check(os.Remove(s.path("builtin.tf")))
		export("with a provider that only state has", 1)

		entries := must(filepath.Glob(s.path("../home/*/*/tapguard/*/*")))(s.T)
		entries = append(entries, must(filepath.Glob(s.path("../home/*/tapguard/*/*")))(s.T)...)
		for _, entry := range entries {
			s.check(os.Truncate(entry, must(os.Stat(entry))(s.T).Size()-1))
		}
		var wg sync.WaitGroup
		outputs := make([][]byte, 4)
		for i := range outputs {
			wg.Go(func() { outputs[i], _ = s.command(s.tf, "providers", "schema", "-json").Output() })
		}
		wg.Wait()
		if len(s.read("../runs")) < 2 {
			s.Error("a damaged entry was a hit")
		}
		export("after concurrent runs", 0)
		for _, output := range outputs {
			if want, _ := s.run(0, s.tf, "providers", "schema", "-json"); string(output) != want {
				s.Errorf("a concurrent run printed %s", output)
			}
		}

		s.check(os.RemoveAll(s.path(".terraform")))
		s.run(1, s.tf, "providers", "schema", "-json")
	})
}
