package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

func within(path, outer string) bool { return outer == "." || strings.HasPrefix(path+".", outer+".") }

func (r *result) compareValues(t toldRelease, before, after map[string]string, raw, uncertain bool) {
	happened := differences(before, after)
	if raw {
		// Only the places that hold a variable are previewed, and an object that goes has none.
		maps.DeleteFunc(happened, func(_, action string) bool { return action == "remove" })
	}
	for _, v := range t.Values {
		if v.Action == "unknown" {
			continue
		}
		r.counts["value "+v.Action]++
		v.Path = strings.ReplaceAll(v.Path, hidden, secretKey)
		if happened[v.Path] != v.Action {
			r.mismatch("%s: told %s of %s, but it went from %q to %q", t.Release, v.Action, v.Path, before[v.Path], after[v.Path])
		}
		if v.Before != nil && canonical(v.Before) != before[v.Path] || v.After != nil && canonical(v.After) != after[v.Path] {
			r.mismatch("%s: told %s to %s at %s, but it went from %s to %s", t.Release, v.Before, v.After, v.Path, before[v.Path], after[v.Path])
		}
		delete(happened, v.Path)
	}
	for _, v := range t.Values {
		// A marker stands for a variable in a chart's own text. Only the objects show what that does.
		if v.Action != "unknown" || strings.HasPrefix(v.Path, "###ZARF_") {
			continue
		}
		r.counts["value unknown"]++
		if !uncertain {
			r.mismatch("%s: %s is unknown, though everything can be known", t.Release, v.Path)
		}
		maps.DeleteFunc(happened, func(path, _ string) bool { return within(path, v.Path) })
	}
	for path, action := range happened {
		r.mismatch("%s: told nothing of the %s of %s, from %q to %q", t.Release, action, path, before[path], after[path])
	}
}

// differences returns the action at each path that changed. An empty map that gains or loses keys is no change of its own.
func differences(before, after map[string]string) map[string]string {
	hasBelow := func(values map[string]string, outer string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(values)), func(path string) bool { return strings.HasPrefix(path, outer+".") })
	}
	actions := map[string]string{}
	for path, was := range before {
		switch is, stays := after[path]; {
		case stays && is != was:
			actions[path] = "change"
		case !stays && (was != "{}" || !hasBelow(after, path)):
			actions[path] = "remove"
		}
	}
	for path, is := range after {
		if _, existed := before[path]; !existed && (is != "{}" || !hasBelow(before, path)) {
			actions[path] = "add"
		}
	}
	return actions
}

func decodeJSON(text []byte, into any) error {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	return dec.Decode(into)
}

func canonical(text []byte) string {
	var value any
	_ = decodeJSON(text, &value) // it is part of a document that was decoded
	return jsonText(value)
}

func flatten(prefix string, values map[string]any, into map[string]string) {
	for key, value := range values {
		if inner, _ := value.(map[string]any); len(inner) > 0 {
			flatten(prefix+key+".", inner, into)
		} else {
			into[prefix+key] = jsonText(value)
		}
	}
}
