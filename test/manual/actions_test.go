package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/tapguard/tapguard/test/bed"
)

// firstOnNode24 holds the first major version of each action whose action.yml says "using: node24".
var firstOnNode24 = map[string]int{
	"actions/cache":              5,
	"actions/checkout":           5,
	"actions/download-artifact":  7,
	"actions/setup-go":           6,
	"actions/upload-artifact":    6,
	"mamba-org/setup-micromamba": 3,
	"opentofu/setup-opentofu":    2,
}

var usedAction = regexp.MustCompile(`uses: (\S+)@v(\d+)`)

// GitHub has deprecated the actions that run on Node 20.
func TestActionsRunOnNode24(t *testing.T) {
	for _, pattern := range []string{"action.yml", ".github/workflows/*", "examples/ci/github-actions/*", "docs/ci.md"} {
		files, _ := filepath.Glob(bed.Path(pattern))
		var uses [][]string
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			uses = append(uses, usedAction.FindAllStringSubmatch(string(text), -1)...)
		}
		if len(uses) == 0 {
			t.Errorf("%s uses no action", pattern)
		}
		for _, use := range uses {
			major, _ := strconv.Atoi(use[2])
			if first, listed := firstOnNode24[use[1]]; !listed || major < first {
				t.Errorf("%s: %s@v%d is not known to run on Node 24", pattern, use[1], major)
			}
		}
	}
}
