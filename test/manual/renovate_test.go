package manual

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/test/bed"
)

// A customManager is the part of Renovate's configuration that the recipe fills in.
// Renovate runs its expressions on RE2, whose syntax is that of Go's regexp.
type customManager struct {
	ManagerFilePatterns []string
	MatchStrings        []string
	VersioningTemplate  string
}

func renovateRecipe(t *testing.T) customManager {
	t.Helper()
	var config struct{ CustomManagers []customManager }
	if err := json.Unmarshal([]byte(read(t, bed.Path("examples", "ci", "renovate", "renovate.json"))), &config); err != nil {
		t.Fatal(err)
	}
	return config.CustomManagers[0]
}

// captures returns the named groups of the first match, as in "major=1 minor=2". It is empty if there is no match.
func captures(expression, text string) string {
	re := regexp.MustCompile(expression)
	var groups []string
	for i, value := range re.FindStringSubmatch(text) {
		if name := re.SubexpNames()[i]; name != "" && value != "" {
			groups = append(groups, name+"="+value)
		}
	}
	return strings.Join(groups, " ")
}

func TestRenovateReadsConfigurationFiles(t *testing.T) {
	pattern := regexp.MustCompile(strings.Trim(renovateRecipe(t).ManagerFilePatterns[0], "/"))
	for file, want := range map[string]bool{"adopted.tf": true, "envs/prod/main.tofu": true, "terraform.tfstate": false} {
		if pattern.MatchString(file) != want {
			t.Errorf("%s: want %t", file, want)
		}
	}
}

func TestRenovateFindsTheTagOfASource(t *testing.T) {
	digest := "sha256:" + strings.Repeat("0f", 32)
	expression := renovateRecipe(t).MatchStrings[0]
	for _, c := range []struct{ line, want string }{
		{`source = "oci://registry.example.com/uds/core:1.9.0-upstream"`, "depName=registry.example.com/uds/core currentValue=1.9.0-upstream"},
		{"source\t   = \"oci://registry.example.com:5000/init:v0.82.0\"\r", "depName=registry.example.com:5000/init currentValue=v0.82.0"},
		{`source = "oci://registry.example.com/shop:1.0.0@` + digest + `"`, "depName=registry.example.com/shop currentValue=1.0.0 currentDigest=" + digest},

		{`source = "oci://registry.example.com/shop@` + digest + `"`, ""},
		{`source = "oci://registry.example.com:5000/shop"`, ""},
		{`source = "oci://registry.example.com/shop:${var.shop}"`, ""},
		{`source = "oci://${var.registry}/shop:1.0.0"`, ""},
		{`source = "packages/zarf-package-shop-amd64-1.0.0.tar.zst"`, ""},
		{`chart_source = "oci://registry.example.com/charts/shop:1.0.0"`, ""},
	} {
		block := "resource \"uds_package\" \"p\" {\n  " + c.line + "\n}\n"
		if err := parse("hcl", block); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.want, captures(expression, block)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.line, diff)
		}
	}
}

func TestRenovateTellsAVersionFromAFlavour(t *testing.T) {
	expression := strings.TrimPrefix(renovateRecipe(t).VersioningTemplate, "regex:")
	for tag, want := range map[string]string{
		"v0.82.0":              "major=0 minor=82 patch=0",
		"1.9.0-upstream":       "major=1 minor=9 patch=0 compatibility=upstream",
		"17.2.1-uds.3":         "major=17 minor=2 patch=1 build=3",
		"17.2.1-uds.3-unicorn": "major=17 minor=2 patch=1 build=3 compatibility=unicorn",
		"latest":               "",
	} {
		if got := captures(expression, tag); got != want {
			t.Errorf("%s: got %q, want %q", tag, got, want)
		}
	}
}
