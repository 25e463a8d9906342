package patcher_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestSlowSizeChangesNoResult runs random operations on a small block, and on the same
// block padded to a size at which its items are found through an index.
func TestSlowSizeChangesNoResult(t *testing.T) {
	const block = `resource "t" "x" {
PAD  o = {
PAD    a = 1
    b = { c = 1 }
    a = 2
    (var.k) = 3
  }
  rule {
    n = 1
  }
  dynamic "rule" {
    for_each = var.list
    content {
      n = 2
    }
  }
  other {
    n = 3
  }
}
`
	var padding strings.Builder
	for i := range 20 {
		fmt.Fprintf(&padding, "p%d = 0\n", i)
	}
	paddingLine := regexp.MustCompile(`(?m)^p\d+ = 0\n`)
	words := func(text string) string {
		return strings.Join(strings.Fields(paddingLine.ReplaceAllString(text, "")), " ")
	}

	for seed := range seeds {
		g := seeded(seed)
		path := func() string {
			return quoted(pick(g, "/o/a", "/o/b/c", "/o/new", "/new", "/rule", "/rule/0", "/rule/1", "/rule/-", "/rule/-1/n", "/rule/1/@for_each", "/other", "/other/0"))
		}
		operations := []string{"continue_on_error = " + pick(g, "true", "true", "false") + "\n"}
		for i := range 8 {
			verb := pick(g, "add", "set", "merge", "append")
			operations = append(operations, pick(g,
				operation(verb, "path", path(), "value", fmt.Sprint(i)),
				fmt.Sprintf("%s {\npath = %s\nvalue {\nn = %d\n}\n}\n", verb, path(), i),
				"append {\npath = \"/dynamic\"\nvalue \"rule\" {\nfor_each = [1]\ncontent {}\n}\n}\n",
				operation("remove", "path", path()),
				operation(pick(g, "move", "copy"), "path", path(), "from", path()),
			))
		}

		outcomes := make([]project, 2)
		for i, pad := range []string{"", padding.String()} {
			outcomes[i] = outcome(t, project{"main.tf": strings.ReplaceAll(block, "PAD", pad), "tap.hcl": ruleOf(operations...)})
			outcomes[i]["main.tf"] = words(outcomes[i]["main.tf"])
		}
		if diff := cmp.Diff(map[string]string(outcomes[0]), map[string]string(outcomes[1])); diff != "" {
			t.Fatalf("seed %d (-small +large):\n%s\n%s", seed, diff, ruleOf(operations...))
		}
	}
}
