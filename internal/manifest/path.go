package manifest

import (
	"encoding/json"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Path leads to a field of an object.
type Path []Step

// A Step is a key of a map, or the name of an item in a list of named items, such as a pod's containers.
type Step struct {
	Name string
	Item bool
}

// PathOf returns the path that has only keys.
func PathOf(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = Step{Name: key}
	}
	return path
}

var plainKey = regexp.MustCompile(`^[\w-]+$`)

// String returns a path such as `spec.containers[web].image` or `data["app.conf"]`.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.Item:
			text.WriteString("[" + step.Name + "]")
		case !plainKey.MatchString(step.Name):
			text.WriteString("[" + strconv.Quote(step.Name) + "]")
		case i > 0:
			text.WriteString("." + step.Name)
		default:
			text.WriteString(step.Name)
		}
	}
	return text.String()
}

// Within reports whether the path leads to outer's field, or to one inside it.
func (p Path) Within(outer Path) bool {
	return len(p) >= len(outer) && slices.Equal(p[:len(outer)], outer)
}

// Overlaps reports whether one of the two paths is within the other.
func (p Path) Overlaps(other Path) bool { return p.Within(other) || other.Within(p) }

// Last returns the name of the last step, or "".
func (p Path) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1].Name
}

func (p Path) then(step Step) Path { return append(slices.Clip(p), step) }

// Get returns the field at a path, or nil.
func (o Object) Get(path Path) any {
	var value any = map[string]any(o)
	for _, step := range path {
		value = child(value, step)
	}
	return value
}

func child(value any, step Step) any {
	if !step.Item {
		fields, _ := value.(map[string]any)
		return fields[step.Name]
	}
	list, _ := value.([]any)
	if i := indexOf(list, step.Name); i >= 0 {
		return list[i]
	}
	return nil
}

func indexOf(list []any, name string) int {
	return slices.IndexFunc(list, func(item any) bool { return nameOf(item) == name })
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

// With returns a copy of the object that has a value at a path. A nil value removes the field.
// The copy shares the rest with the original.
func (o Object) With(path Path, value any) Object {
	fields, _ := with(map[string]any(o), path, value).(map[string]any)
	return fields
}

func with(whole any, path Path, value any) any {
	if len(path) == 0 {
		return value
	}
	step := path[0]
	part := with(child(whole, step), path[1:], value)
	if step.Item {
		list, _ := whole.([]any)
		return withItem(list, step.Name, part)
	}

	old, _ := whole.(map[string]any)
	fields := make(map[string]any, len(old)+1)
	maps.Copy(fields, old)
	fields[step.Name] = part
	if part == nil {
		delete(fields, step.Name)
	}
	return fields
}

func withItem(list []any, name string, item any) []any {
	list = slices.Clone(list)
	switch i := indexOf(list, name); {
	case i < 0 && item != nil:
		list = append(list, item)
	case i >= 0 && item != nil:
		list[i] = item
	case i >= 0:
		list = slices.Delete(list, i, i+1)
	}
	return list
}

// Steps returns the steps that lead into a value: a map's keys in order, or the names of a list's items.
// It reports false for anything else, such as a list whose items have no distinct names. That is one field.
func Steps(value any) ([]Step, bool) {
	var steps []Step
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			steps = append(steps, Step{Name: key})
		}
		return steps, true
	case []any:
		seen := make(map[string]bool, len(v))
		for _, item := range v {
			name := nameOf(item)
			if name == "" || seen[name] {
				return nil, false
			}
			seen[name] = true
			steps = append(steps, Step{Name: name, Item: true})
		}
		return steps, true
	}
	return nil, false
}

// Leaves yields each field of a value that no step leads into. at is the value's own path.
func Leaves(at Path, value any) iter.Seq2[Path, any] {
	return func(yield func(Path, any) bool) { eachLeaf(at, value, yield) }
}

func eachLeaf(at Path, value any, yield func(Path, any) bool) bool {
	steps, _ := Steps(value)
	if len(steps) == 0 {
		return value == nil || yield(at, value)
	}
	parts := partsOf(value)
	for _, step := range steps {
		if !eachLeaf(at.then(step), parts[step.Name], yield) {
			return false
		}
	}
	return true
}

// partsOf returns the fields of a map, or the items of a list by their names.
func partsOf(value any) map[string]any {
	list, isList := value.([]any)
	if !isList {
		fields, _ := value.(map[string]any)
		return fields
	}
	items := make(map[string]any, len(list))
	for _, item := range list {
		items[nameOf(item)] = item
	}
	return items
}

// JSON returns a field's value as compact JSON.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // the parsers let in only what JSON can hold
	return strings.TrimSuffix(text.String(), "\n")
}
