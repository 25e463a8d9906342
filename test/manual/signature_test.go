package manual

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/test/bed"
)

// packageBlock matches a resource that has a name, up to the first brace at the start of a line.
var packageBlock = regexp.MustCompile(`(?ms)^resource "uds_package" "[^"]+" \{\n.*?^\}`)

// Later providers fail on a package that has no signature_verification.
func TestEveryExampleSaysHowItsSignatureIsVerified(t *testing.T) {
	texts := pages(t)
	delete(texts, bed.Path("docs", "rules.md")) // its resources only show what a rule does to their text
	err := filepath.WalkDir(bed.Path("examples"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".tf" {
			texts[path] = read(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	checked := 0
	for path, text := range texts {
		for _, block := range packageBlock.FindAllString(text, -1) {
			checked++
			if !strings.Contains(block, "signature_verification") {
				t.Errorf("%s has no signature_verification in\n%s", path, block)
			}
		}
	}
	if checked == 0 {
		t.Error("no example was found")
	}
}
