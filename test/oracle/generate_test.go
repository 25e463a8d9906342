package oracle

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A generator makes JSON data, as encoding/json holds it, and rules that are likely
// to meet it. Few keys and few values make collisions common.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) key() string { return pick(g, "a", "b", "name", "x y") }

func (g generator) data(depth int) any {
	switch kind := g.IntN(7); {
	case depth > 0 && kind < 3:
		return g.object(depth)
	case depth > 0 && kind < 5:
		list := []any{}
		for range g.IntN(3) {
			list = append(list, g.data(depth-1))
		}
		return list
	default:
		return pick[any](g, nil, nil, true, 0.0, 80.0, "", "text", `{"a":1}`)
	}
}

func (g generator) object(depth int) map[string]any {
	object := map[string]any{}
	for range g.IntN(4) {
		object[g.key()] = g.data(depth - 1)
	}
	return object
}

// path leads by keys through data, and may go on past what is there.
func (g generator) path(data any) string {
	object, _ := data.(map[string]any)
	if g.IntN(3) == 0 || object == nil && g.IntN(2) == 0 {
		return ""
	}
	key := pick(g, append(slices.Sorted(maps.Keys(object)), g.key())...)
	return "/" + key + g.path(object[key])
}

// writtenOut spells data as JSON, which is HCL too.
func writtenOut(data any) string {
	text, _ := json.Marshal(data) // data holds only what JSON can
	return string(text)
}

// opaque spells data so that its text tells nothing.
func (g generator) opaque(data any) string {
	return pick(g, "jsondecode("+strconv.Quote(writtenOut(data))+")", "["+writtenOut(data)+"][0]")
}

// disguised spells data with some of its values opaque, and some of its keys computed.
// A computed key may come after a written one that it overrides.
func (g generator) disguised(data any) string {
	object, isObject := data.(map[string]any)
	if !isObject || g.IntN(5) == 0 {
		return pick(g, writtenOut(data), g.opaque(data))
	}
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(object)) {
		spelt := strconv.Quote(key)
		if g.IntN(3) == 0 {
			if g.IntN(2) == 0 {
				entries = append(entries, spelt+" = "+writtenOut(g.data(1)))
			}
			spelt = "(lower(" + spelt + "))"
		}
		entries = append(entries, spelt+" = "+g.disguised(object[key]))
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}

// wrapping returns an operation on data, at root, that can reach into an opaque expression.
func (g generator) wrapping(root string, data any) string {
	path := root + g.path(data)
	value := pick[any](g, g.object(2), g.object(3), g.data(2))
	entry := map[string]any{"name": pick[any](g, "text", 80.0), "a": g.data(1)}
	return pick(g,
		operation("merge", path, "value = "+writtenOut(value)),
		operation("merge", path, "value = "+writtenOut(value)),
		operation("merge", path, "value = "+writtenOut(value), "keep_existing = true"),
		operation("merge", path, "value = "+g.opaque(value), "keep_existing = true"),
		operation("append", path, "value = "+writtenOut(value)),
		operation("append", path, "value = "+writtenOut(entry), `key = "name"`),
	)
}

// direct returns an operation that needs its path written out.
func (g generator) direct(root string, data any) string {
	path := root + "/" + g.key() + pick(g, "", "", "/"+g.key())
	value := "value = " + writtenOut(g.data(1))
	from := "from = " + strconv.Quote(root+g.path(data))
	return pick(g,
		operation("set", path, value),
		operation("set", path, "value = [try(tap.old, 1)]"),
		operation("add", path, value),
		operation("replace", path, value),
		operation("remove", path),
		operation("copy", path, from),
		operation("move", path, from),
	)
}

func operation(verb, path string, arguments ...string) string {
	return fmt.Sprintf("%s {\npath = %q\n%s\n}\n", verb, path, strings.Join(arguments, "\n"))
}
