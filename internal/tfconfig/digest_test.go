package tfconfig_test

import (
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/patcher"
)

const digestedRule = `resource "t" {
  set {
    path  = "/input"
    value = { a = [tap.env.UNSET, -1], b = "x y" }
  }
}
`

func onlyDigest(t *testing.T, name, text string) tfconfig.RuleDigest {
	t.Helper()
	digests, diags := tfconfig.RuleDigests([]patcher.File{{Name: name, Text: []byte(text)}})
	if diags != nil || len(digests) != 1 {
		t.Fatalf("got %v and %v, want one digest of:\n%s", digests, diags, text)
	}
	return digests[0]
}

func TestRuleDigestIgnoresHowARuleIsSaved(t *testing.T) {
	const want = "cd6adc465eadd34b72399c05b7db63abf9ad9d9d2abe0a621678b096f763f7eb" // saved plans hold it
	for name, text := range map[string]string{
		"as it is":     digestedRule,
		"Windows":      "\uFEFF" + strings.ReplaceAll(digestedRule, "\n", "\r\n"),
		"tabs":         strings.ReplaceAll(digestedRule, "  ", "\t"),
		"comments":     strings.ReplaceAll(digestedRule, "\n", " /* a */ # b\n\n"),
		"more lines":   strings.NewReplacer("{ a", "{\na", ", b", "\nb", "-1]", "\n-1,\n]").Replace(digestedRule),
		"other blocks": "tap {}\nguard {}\n" + digestedRule,
	} {
		if got := onlyDigest(t, name+".hcl", text).Sum; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestRuleDigestFollowsTheRule(t *testing.T) {
	original := onlyDigest(t, "tap.hcl", digestedRule).Sum
	for old, edited := range map[string]string{`"t"`: `"u"`, "set": "add", "UNSET": "OTHER", "x y": "x  y", ", -1": " -1"} {
		if onlyDigest(t, "tap.hcl", strings.Replace(digestedRule, old, edited, 1)).Sum == original {
			t.Errorf("%q in place of %q leaves the digest as it was", edited, old)
		}
	}
}

func TestRuleDigestSaysWhereTheRuleIs(t *testing.T) {
	if got := onlyDigest(t, "a_tap.hcl", "guard {}\r\n\r\n"+digestedRule); got.File != "a_tap.hcl" || got.Line != 3 {
		t.Errorf("got %s:%d, want a_tap.hcl:3", got.File, got.Line)
	}
	if _, diags := tfconfig.RuleDigests([]patcher.File{{Name: "tap.hcl", Text: []byte("resource {")}}); !diags.HasErrors() {
		t.Error("a file that does not parse has digests")
	}
}
