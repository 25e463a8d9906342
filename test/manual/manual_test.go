package manual

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/test/bed"
)

var (
	fence      = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	link       = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	ownCommand = regexp.MustCompile("\\btf (tap|guard) ([a-z]+)([^\n`|]*)")
	ownFlag    = regexp.MustCompile(` (-[a-z-]+)`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(bed.Path("docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no docs:", err)
	}
	texts := map[string]string{}
	for _, path := range append(paths, bed.Path("README.md")) {
		texts[path] = read(t, path)
	}
	return texts
}

func parse(language, snippet string) error {
	switch language {
	case "hcl":
		if _, diags := hclsyntax.ParseConfig([]byte(snippet), "snippet", hcl.InitialPos); diags.HasErrors() {
			return diags
		}
	case "json":
		return json.Unmarshal([]byte(snippet), new(json.RawMessage))
	case "yaml":
		for document := range strings.SplitSeq(snippet, "\n---\n") {
			if _, err := yaml.YAMLToJSONStrict([]byte(document)); err != nil {
				return err
			}
		}
	case "sh":
		return exec.Command("sh", "-n", "-c", snippet).Run()
	case "text", "diff": // output, which stories compare with what tf prints
	default:
		return errors.New("no parser for this language")
	}
	return nil
}

func TestSnippetsParse(t *testing.T) {
	for path, text := range pages(t) {
		for _, m := range fence.FindAllStringSubmatch(text, -1) {
			if err := parse(m[1], m[2]); err != nil {
				t.Errorf("%s: %v\n%s", path, err, m[0])
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	punctuation := regexp.MustCompile(`[^a-z0-9 _-]`)
	for path, text := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(fence.ReplaceAllString(text, ""), -1) {
			file, anchor, _ := strings.Cut(m[1], "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(t, target), -1), func(h []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s: no heading for %s", path, m[1])
			}
		}
	}
}

func help(t *testing.T, words ...string) string {
	t.Helper()
	tf, err := bed.TF()
	if err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(tf, append(words, "-help")...).Output()
	if err != nil {
		t.Errorf("tf %v -help: %v", words, err)
	}
	return string(out)
}

func TestCommandsAndFlagsExist(t *testing.T) {
	for path, text := range pages(t) {
		for _, m := range ownCommand.FindAllStringSubmatch(text, -1) {
			usage := help(t, m[1], m[2])
			for _, flag := range ownFlag.FindAllStringSubmatch(m[3], -1) {
				if !strings.Contains(usage, "  "+flag[1]) {
					t.Errorf("%s: %s has no flag %s", path, m[0], flag[1])
				}
			}
		}
	}
}

func TestReferenceListsEveryCommand(t *testing.T) {
	reference := read(t, bed.Path("docs", "reference.md"))
	for _, group := range []string{"tap", "guard"} {
		commands := regexp.MustCompile(`(?m)^  ([a-z]+) `).FindAllStringSubmatch(help(t, group), -1)
		if len(commands) == 0 {
			t.Errorf("tf %s lists no commands", group)
		}
		for _, m := range commands {
			if name := fmt.Sprintf("tf %s %s", group, m[1]); !strings.Contains(reference, name) {
				t.Errorf("%s is not in the reference", name)
			}
		}
	}
}
