package patcher_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Beyond what each test states, project.patch requires every result to parse and
// every line outside its changes to be the original's.

const seeds = 400

func TestNoRuleMeansTheSameBytes(t *testing.T) {
	for seed := range seeds {
		g := seeded(seed)
		name, text := g.config(g.data(3))
		rules := pick(g, "", "guard {}\n", ruleOf(`name_match = ["y"]`+"\n", operation("remove", "path", `"/input"`)),
			ruleOf(operation("remove", "path", `"/absent"`)))
		if result, diags := (project{name: text, "tap.hcl": rules}).patch(t); diags.HasErrors() || len(result.Files)+result.Blocks > 0 {
			t.Fatalf("seed %d: %v, %+v", seed, diags, result)
		}
	}
}

func TestBytesOutsideThePatchedRangeStay(t *testing.T) {
	for seed := range seeds {
		g := seeded(seed)
		data := map[string]any{"a": g.data(3), "m": []any{g.data(2), "MARK", g.data(2)}, "z": g.data(3)}
		name, text := g.config(data)
		before := project{name: text, "tap.hcl": ruleOf(operation("replace", "path", `"/input/m/1"`, "value", `"new"`))}
		want := strings.NewReplacer(`("MARK")`, `"new"`, "(\n\"MARK\" # )\n)", `"new"`, `"MARK"`, `"new"`).Replace(text)
		if got := before.patched(t)[name]; got != want {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, got, want)
		}
	}
}

// TestSlowOperationsEqualJSONPatch runs random sequences, as rules and as a patch file,
// against the library's own result for the whole document.
func TestSlowOperationsEqualJSONPatch(t *testing.T) {
	applied := 0
	for seed := range seeds {
		g := seeded(seed)
		var data any = map[string]any{"input": g.object(4)}
		name, text := g.config(data.(map[string]any)["input"])
		var steps, operations []string
		for range 8 {
			input := data.(map[string]any)["input"]
			op, path, from, value := pick(g, "add", "add", "remove", "replace", "move", "copy"), "/input"+g.pointer(input), "/input"+g.pointer(input), g.data(2)
			step := marshal(map[string]any{"op": op, "path": path, "from": from, "value": value})
			patch, _ := jsonpatch.DecodePatch([]byte("[" + step + "]"))
			if path == "/input" || from == "/input" || strings.HasPrefix(path, from+"/") || op == "replace" && !exists(data, path) {
				continue
			}
			next, err := patch.Apply([]byte(marshal(data)))
			if err != nil {
				failing := project{name: text, "patch.json": "[" + strings.Join(append(steps, step), ",") + "]", "tap.hcl": ruleOf(operation("json_patch", "file", `"patch.json"`))}
				if _, diags := failing.patch(t); !diags.HasErrors() {
					t.Fatalf("seed %d: the library says %v, and the patcher nothing\n%s", seed, err, failing)
				}
				continue
			}
			operations = append(operations, g.asRule(op, path, from, value, exists(data, path)))
			data, steps = unmarshal(t, next), append(steps, step)
		}
		applied += len(steps)
		if len(steps) == 0 {
			continue
		}
		for _, rules := range []string{ruleOf(operations...), ruleOf(operation("json_patch", "file", `"patch.json"`))} {
			before := project{name: text, "tap.hcl": rules, "patch.json": "[" + strings.Join(steps, ",") + "]"}
			got := evaluate(t, name, before.patched(t)[name], cty.NilVal)
			if diff := cmp.Diff(data.(map[string]any)["input"], got); diff != "" {
				t.Fatalf("seed %d (-want +got):\n%s\n%s", seed, diff, before)
			}
		}
	}
	if applied < seeds {
		t.Errorf("only %d operations applied", applied)
	}
}

// asRule writes the operation of a rule that does what one of RFC 6902 does.
func (g generator) asRule(op, path, from string, value any, exists bool) string {
	_, notIndex := strconv.Atoi(path[strings.LastIndexByte(path, '/')+1:])
	switch {
	case op == "move" || op == "copy":
		return operation(op, "path", quoted(path), "from", quoted(from))
	case op == "remove":
		return operation(op, "path", quoted(path))
	case op == "add" && exists && notIndex != nil:
		op = "set" // a rule's add does not overwrite a key
	}
	return operation(op, "path", quoted(path), "value", g.native(value))
}

func exists(data any, path string) bool {
	patch, _ := jsonpatch.DecodePatch([]byte(marshal([]any{map[string]any{"op": "remove", "path": path}})))
	_, err := patch.Apply([]byte(marshal(data)))
	return err == nil
}

// mergePatch is RFC 7386. The library is no oracle here: it drops nulls from arrays.
func mergePatch(target, patch any) any {
	changes, ok := patch.(map[string]any)
	if !ok {
		return patch
	}
	merged, ok := target.(map[string]any)
	if !ok {
		merged = map[string]any{}
	}
	for key, change := range changes {
		merged[key] = mergePatch(merged[key], change)
		if change == nil {
			delete(merged, key)
		}
	}
	return merged
}

// bothWays applies operations to data that is written out and to the same behind
// a reference, requires one result, and returns it.
func bothWays(t *testing.T, g generator, data any, operations ...string) any {
	t.Helper()
	name, text := g.config(data)
	literal := project{name: text, "tap.hcl": ruleOf(operations...)}
	want := evaluate(t, name, literal.patched(t)[name], cty.NilVal)

	var v ctyjson.SimpleJSONValue
	if err := v.UnmarshalJSON([]byte(marshal(data))); err != nil {
		t.Fatal(err)
	}
	reference := pick(g, "local.v", "[local.v][0]", "true ? local.v : local.v")
	name, text = "main.tf", fmt.Sprintf("resource \"t\" \"x\" { input = %s }", reference)
	if g.IntN(3) == 0 {
		name, text = "main.tf.json", fmt.Sprintf(`{"resource": {"t": {"x": {"input": "${%s}"}}}}`, reference)
	}
	wrapped := project{name: text, "tap.hcl": literal["tap.hcl"]}.patched(t)[name]
	if diff := cmp.Diff(want, evaluate(t, name, wrapped, v.Value)); diff != "" {
		t.Fatalf("(-literal +opaque):\n%s\n%s\n%s", diff, literal, wrapped)
	}
	return want
}

func TestSlowMergeEqualsRFC7386AlsoOnOpaqueExpressions(t *testing.T) {
	for seed := range seeds {
		g := seeded(seed)
		data := g.data(3)
		want := unmarshal(t, []byte(marshal(data)))
		var operations []string
		for range 1 + g.IntN(2) {
			patch := g.object(3)
			want = mergePatch(want, unmarshal(t, []byte(marshal(patch))))
			operations = append(operations, operation("merge", "path", `"/input"`, "value", g.native(patch)))
		}
		if diff := cmp.Diff(want, bothWays(t, g, data, operations...)); diff != "" {
			t.Fatalf("seed %d (-want +got):\n%s", seed, diff)
		}
	}
}

func TestSlowAppendGivesTheSameOnOpaqueExpressions(t *testing.T) {
	for seed := range seeds {
		g := seeded(seed)
		entry := func() any { return map[string]any{"name": pick[any](g, "a", "b", 1.0), "value": g.data(1)} }
		list := []any{}
		for range g.IntN(4) {
			list = append(list, pick(g, entry(), entry(), g.data(1)))
		}
		data, path := pick[any](g, list, list, nil), "/input"
		if g.IntN(2) == 0 {
			data, path = pick[any](g, map[string]any{"a": 1.0, "x y": data}, map[string]any{}, nil), "/input/x y"
		}
		var operations []string
		for range 1 + g.IntN(2) {
			operations = append(operations, operation("append", "path", quoted(path), "key", pick(g, `"name"`, "null"), "value", g.native(entry())))
		}
		bothWays(t, g, data, operations...)
	}
}
