package patcher_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// A generator makes JSON data, as encoding/json holds it, and spells it in the
// many ways that people write HCL.
type generator struct{ *rand.Rand }

func seeded(seed int) generator { return generator{rand.New(rand.NewPCG(uint64(seed), 0))} }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) key() string {
	return pick(g, "a", "b", "c", "name", "for", "null", "a/b", "~0", "x y", "${k}", "é", "a=b")
}

func (g generator) data(depth int) any {
	switch kind := g.IntN(6); {
	case depth > 0 && kind < 2:
		return g.object(depth)
	case depth > 0 && kind < 4:
		list := []any{}
		for range g.IntN(4) {
			list = append(list, g.data(depth-1))
		}
		return list
	default:
		return pick[any](g, nil, true, 0.0, -1.5, 80.0, "", "text", "a\nline\n", "  ]\n", "}, ] # \"", "$${a} %{b}", "/* \\")
	}
}

func (g generator) object(depth int) map[string]any {
	object := map[string]any{}
	for range g.IntN(4) {
		object[g.key()] = g.data(depth - 1)
	}
	return object
}

// pointer returns a path into data. It may end one step past what is there.
func (g generator) pointer(data any) string {
	if g.IntN(4) == 0 {
		return ""
	}
	switch data := data.(type) {
	case map[string]any:
		key := pick(g, append(slices.Sorted(maps.Keys(data)), g.key())...)
		return "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key) + g.pointer(data[key])
	case []any:
		if i := g.IntN(len(data) + 1); i < len(data) {
			return "/" + strconv.Itoa(i) + g.pointer(data[i])
		}
		return "/" + pick(g, "-", strconv.Itoa(len(data)), strconv.Itoa(len(data)+1))
	default:
		return ""
	}
}

func quoted(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// native spells data as an expression that anything may follow.
func (g generator) native(data any) string {
	space := func() string { return pick(g, "", " ", " ", "\t", " /* , ] */ ") }
	line := func() string { return pick(g, "\n", "\n  ", " # }, \"\n", "\n\n// [\n", " /* a\nb */\n") }
	var text strings.Builder
	switch data := data.(type) {
	case map[string]any:
		text.WriteString("{" + pick(g, space, line)())
		endedLine := func() bool { return strings.HasSuffix(text.String(), "EOT\n") }
		for i, key := range slices.Sorted(maps.Keys(data)) {
			if i > 0 && !endedLine() {
				text.WriteString(pick(g, space()+","+space(), ","+line(), line()))
			}
			spelt := pick(g, quoted(key), "("+quoted(key)+")")
			if hclsyntax.ValidIdentifier(key) && (key != "for" || i > 0) {
				spelt = pick(g, spelt, key, key)
			}
			text.WriteString(spelt + space() + pick(g, "=", ":") + space() + bareHeredoc(g.native(data[key])))
		}
		if len(data) > 0 && !endedLine() {
			text.WriteString(pick(g, "", ","))
		}
		text.WriteString(pick(g, space, line)() + "}")
	case []any:
		text.WriteString("[" + pick(g, space, line)())
		for i, element := range data {
			if i > 0 {
				text.WriteString(pick(g, space, space, line)() + "," + pick(g, space, line)())
			}
			text.WriteString(bareHeredoc(g.native(element)))
		}
		text.WriteString(strings.Repeat(",", min(len(data), g.IntN(2))) + pick(g, space, line)() + "]")
	case string:
		if strings.HasSuffix(data, "\n") && g.IntN(2) == 0 {
			return "(<<EOT\n" + data + "EOT\n)"
		}
		text.WriteString(quoted(data))
	default:
		text.WriteString(marshal(data))
	}
	return fmt.Sprintf(pick(g, "%s", "%s", "%s", "%s", "(%s)", "(\n%s # )\n)"), text.String())
}

// bareHeredoc takes the parentheses off a heredoc, which then ends its line.
func bareHeredoc(text string) string {
	if strings.HasPrefix(text, "(<<") {
		return text[1 : len(text)-1]
	}
	return text
}

// config returns a file, in either syntax, whose one resource has data as its input.
func (g generator) config(data any) (name, text string) {
	if g.IntN(3) > 0 {
		layout := pick(g, "resource \"t\" \"x\" { input = %s }", "resource \"t\" \"x\" {\n  input = %s # kept\n}\n")
		return "main.tf", fmt.Sprintf(layout, g.native(data))
	}
	indented, _ := json.MarshalIndent(data, "", "  ")
	return "main.tf.json", jsonConfig(pick(g, string(indented), marshal(data)))
}

func jsonConfig(input string) string {
	return `{"resource": {"t": {"x": {"input": ` + strings.NewReplacer("${", "$${", "%{", "%%{").Replace(input) + "}}}}"
}

func marshal(data any) string {
	text, _ := json.Marshal(data)
	return string(text)
}

func unmarshal(t testing.TB, text []byte) any {
	t.Helper()
	var data any
	if err := json.Unmarshal(text, &data); err != nil {
		t.Fatal(err)
	}
	return data
}

// evaluate returns the input of the resource in a file, with local.v set.
func evaluate(t testing.TB, name, text string, v cty.Value) any {
	t.Helper()
	file, diags := parse(name, text)
	content, more := file.Body.Content(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "resource", LabelNames: []string{"type", "name"}}}})
	diags = diags.Extend(more)
	if diags.HasErrors() {
		t.Fatalf("%s\n%s", diags, text)
	}
	attrs, _ := content.Blocks[0].Body.JustAttributes()
	if attrs["input"] == nil {
		return nil
	}
	value, diags := attrs["input"].Expr.Value(&hcl.EvalContext{
		Variables: map[string]cty.Value{"local": cty.ObjectVal(map[string]cty.Value{"v": v})},
		Functions: map[string]function.Function{
			"can": tryfunc.CanFunc, "try": tryfunc.TryFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc,
			"keys": stdlib.KeysFunc, "length": stdlib.LengthFunc, "merge": stdlib.MergeFunc, "reverse": stdlib.ReverseListFunc,
		},
	})
	if diags.HasErrors() {
		t.Fatalf("%s\n%s", diags, text)
	}
	encoded, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return unmarshal(t, encoded)
}

func ruleOf(operations ...string) string {
	return "resource \"t\" {\n" + strings.Join(operations, "") + "}\n"
}

// operation writes a block from pairs of an argument's name and its text.
func operation(verb string, arguments ...string) string {
	var text strings.Builder
	for pair := range slices.Chunk(arguments, 2) {
		fmt.Fprintf(&text, "%s = %s\n", pair[0], bareHeredoc(pair[1]))
	}
	return verb + " {\n" + text.String() + "}\n"
}
