package oracle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/patcher"
	"github.com/tapguard/tapguard/test/bed"
)

const seeds = 400

// A trial is one rule, and two spellings of the value that it is applied to.
type trial struct {
	name, rule      string
	written, hidden string
	// mayRefuse allows the hidden spelling to fail alone. Only where the whole value is
	// opaque, and the operations wrap it, is there always a way to the same result.
	mayRefuse bool
}

func newTrial(seed int) trial {
	g := generator{rand.New(rand.NewPCG(uint64(seed), 0))}
	data := pick[any](g, g.object(3), g.object(3), g.data(2))
	t := trial{name: fmt.Sprint("seed", seed), written: writtenOut(data), hidden: g.opaque(data)}
	operations := g.wrapping("/NAME", data)
	if seed%2 == 1 {
		t.hidden = g.disguised(data)
		t.mayRefuse = true
		operations = pick(g, operations, g.direct("/NAME", data))
	}
	t.rule = "locals {\n" + operations + "}\n"
	return t
}

// patch returns a file with the output name, whose value is the rule's result as JSON.
// It is nil if the rule refuses.
func patch(t *testing.T, name, rule, expression string) []byte {
	t.Helper()
	rules, diags := patcher.Parse([]patcher.File{{Name: "tap.hcl", Text: []byte(strings.ReplaceAll(rule, "NAME", name))}}, patcher.Inputs{})
	if diags.HasErrors() {
		t.Fatalf("%v\n%s", diags, rule)
	}
	text := fmt.Appendf(nil, "locals {\n  %s = %s\n}\n", name, expression)
	result, diags := rules.Apply([]patcher.Module{{Dir: ".", Calls: []string{""}, Files: []patcher.File{{Name: "main.tf", Text: text}}}})
	if diags.HasErrors() {
		return nil
	}
	if len(result.Files) > 0 {
		text = result.Files[0].Text
	}
	value := "jsonencode(local." + name + ")"
	if !bytes.Contains(text, []byte(name)) {
		value = `"removed"`
	}
	return fmt.Appendf(text, "output %q {\n  value = %s\n}\n", name, value)
}

// evaluate returns the outputs of the files, by their names, and leaves out those that fail.
func evaluate(t *testing.T, engine string, files map[string][]byte) map[string]string {
	t.Helper()
	program, err := bed.Program(engine)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, text := range files {
		if text == nil {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, name+".tf"), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, bed.Env(t.TempDir())
		return cmd.Output()
	}

	for {
		events, err := run("apply", "-auto-approve", "-json")
		if err == nil {
			break
		}
		failing := failingFiles(events)
		if len(failing) == 0 {
			t.Fatalf("%v\n%s", err, events)
		}
		for name := range failing {
			if err := os.Remove(filepath.Join(dir, name)); err != nil {
				t.Fatal(err)
			}
		}
	}

	printed, err := run("output", "-json")
	var outputs map[string]struct{ Value string }
	if err != nil || json.Unmarshal(printed, &outputs) != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	values := map[string]string{}
	for name, output := range outputs {
		values[name] = output.Value
	}
	return values
}

func failingFiles(events []byte) map[string]bool {
	names := map[string]bool{}
	for line := range bytes.Lines(events) {
		var event struct{ Diagnostic tfjson.Diagnostic }
		err := json.Unmarshal(line, &event)
		if d := event.Diagnostic; err == nil && d.Severity == tfjson.DiagnosticSeverityError && d.Range != nil {
			names[d.Range.Filename] = true
		}
	}
	return names
}

func TestOpaqueGivesWhatWrittenOutGives(t *testing.T) {
	var trials []trial
	files := map[string][]byte{}
	for seed := range seeds {
		trial := newTrial(seed)
		trials = append(trials, trial)
		files[trial.name+"_written"] = patch(t, trial.name+"_written", trial.rule, trial.written)
		files[trial.name+"_hidden"] = patch(t, trial.name+"_hidden", trial.rule, trial.hidden)
	}

	for _, engine := range []string{"tofu", "terraform", "terraform-oldest"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			values := evaluate(t, engine, files)
			var agreed, failedInEngine int
			for _, trial := range trials {
				want, got := values[trial.name+"_written"], values[trial.name+"_hidden"]
				switch hidden := files[trial.name+"_hidden"]; {
				case got != want && (got != "" || !trial.mayRefuse):
					t.Errorf("%s gives %q, and %q when written out:\n%s\non %s\nbecame\n%s", trial.name, got, want, trial.rule, trial.hidden, hidden)
				case got != "":
					agreed++
				case hidden != nil:
					failedInEngine++
				}
			}
			t.Logf("of %d trials, %d agree on a value and %d fail in the plan", seeds, agreed, failedInEngine)
			if agreed < seeds/3 || failedInEngine < seeds/20 {
				t.Error("the trials no longer try both ways")
			}
		})
	}
}
