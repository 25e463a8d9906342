package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/verdict"
	"github.com/tapguard/tapguard/patcher"
)

const full = `resource "uds_package" {
  remove { path = "/guard" }
}
guard {
  cluster {
    workspace = "prod"
    uid       = "5D1C"
  }
  cluster {
    created_by = "uds_package.k3d"
  }
  provider "defenseunicorns/uds" {
    version = "~> 0.5"
  }
}
guard {
  allow "shared-release" {
    address = "module.app[ \"é\" ].uds_package.init"
    reason  = <<-EOT
      Moving on.
    EOT
  }
}
`

func TestParse(t *testing.T) {
	at := func(line int) verdict.Position { return verdict.Position{File: "tap.hcl", Line: line} }
	prod := verdict.Policy{
		ClusterUID: "5d1c", ClusterAt: at(5),
		Providers: []verdict.Constraint{{Provider: "defenseunicorns/uds", Version: "~> 0.5", At: at(12)}},
		Waivers:   []verdict.Waiver{{Check: "shared-release", Address: `module.app["é"].uds_package.init`, Reason: "Moving on.", At: at(17)}},
	}
	rest := prod
	rest.ClusterUID, rest.CreatedBy, rest.ClusterAt = "", "uds_package.k3d", at(9)

	for name, text := range map[string]string{
		"clean":        full,
		"CRLF and BOM": "\uFEFF" + strings.ReplaceAll(full, "\n", "\r\n"),
		"tabs":         strings.ReplaceAll(full, "  ", "\t"),
	} {
		p, diags := Parse([]patcher.File{{Name: "tap.hcl", Text: []byte(text)}})
		if len(diags) > 0 || !p.Present() {
			t.Fatalf("%s: %v", name, diags)
		}
		if diff := cmp.Diff([]verdict.Policy{prod, rest}, []verdict.Policy{p.For("prod"), p.For("default")}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestPresent(t *testing.T) {
	for text, want := range map[string]bool{"guard {}": true, "# guard {}": false, "": false} {
		if p, _ := Parse([]patcher.File{{Name: "tap.hcl", Text: []byte(text)}}); p.Present() != want {
			t.Errorf("%q: %t", text, p.Present())
		}
	}
}

func TestMistakes(t *testing.T) {
	allow := func(check, address, reason string) string {
		return fmt.Sprintf("allow %q {\naddress = %s\nreason = %s\n}", check, address, reason)
	}
	const address = `"uds_package.a"`
	for body, want := range map[string]string{
		`enabled = false`:                                      "2: Unsupported argument",
		`alow "drift" {}`:                                      "2: Unsupported block type",
		`cluster {}`:                                           "2: Empty cluster block",
		`cluster { uid = "" }`:                                 "2: Invalid uid",
		`cluster { uid = null }`:                               "2: Invalid uid",
		`cluster { uid = var.x }`:                              "2: Invalid uid",
		`cluster { created_by = "module.eks" }`:                "2: Invalid created_by",
		"cluster { uid = \"a\" }\ncluster { uid = \"b\" }":     "3: Duplicate cluster block",
		`provider "uds" { version = "1" }`:                     "2: Invalid provider",
		`provider "a/b" {}`:                                    "2: Missing required argument",
		`provider "a/b" { version = "^1" }`:                    "2: Invalid version",
		`provider "a/b" { version = "100000000000000000000" }`: "2: Invalid version",
		`allow "shared-release" { address = ` + address + ` }`: "2: Missing required argument",
		allow("shared-release", address, `" "`):                "4: Invalid reason",
		allow("shared-release", `"*"`, `"x"`):                  "3: Invalid address",
		allow("shared-release", `uds_package.a`, `"x"`):        "3: Invalid address",
		allow("name-mismatch", address, `"x"`):                 "2: Check cannot be waived",
		allow("shared_release", address, `"x"`):                "2: Unknown check",
	} {
		_, diags := Parse([]patcher.File{{Name: "tap.hcl", Text: []byte("guard {\n" + body + "\n}\n")}})
		if len(diags) != 1 || fmt.Sprintf("%d: %s", diags[0].Subject.Start.Line, diags[0].Summary) != want {
			t.Errorf("%s: %v, want %s", body, diags, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(full)
	f.Fuzz(func(t *testing.T, text string) {
		file := patcher.File{Name: "tap.hcl", Text: []byte(text)}
		if file.Check() != nil {
			return
		}
		p, diags := Parse([]patcher.File{file})
		for _, w := range p.For("default").Waivers {
			if waivable := slices.Contains(guard.Waivable(), w.Check); !diags.HasErrors() && (!waivable || w.Reason == "" || w.Address == "") {
				t.Errorf("accepted %+v", w)
			}
		}
	})
}
