package manifest

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
)

// A Difference is one field that two objects do not share. A map that is added or removed is one field.
type Difference struct {
	Path          Path
	Before, After any // nil on a side that lacks the field
	// Reordered says that a list's items change places. Before and After are then the two lists.
	Reordered bool
}

// Diff compares two objects. A null is the same as no field, as it is to Kubernetes.
func Diff(before, after Object) []Difference {
	return diff(nil, map[string]any(before), map[string]any(after))
}

func diff(path Path, before, after any) []Difference {
	if Equal(before, after) {
		return nil
	}
	oldSteps, oldOpens := Steps(before)
	newSteps, newOpens := Steps(after)
	if !oldOpens || !newOpens || reflect.TypeOf(before) != reflect.TypeOf(after) {
		return []Difference{{Path: path, Before: before, After: after}}
	}

	var differences []Difference
	oldParts, newParts := partsOf(before), partsOf(after)
	if !slices.Equal(shared(oldSteps, newParts), shared(newSteps, oldParts)) {
		differences = append(differences, Difference{Path: path, Before: before, After: after, Reordered: true})
	}
	for _, step := range oldSteps {
		differences = append(differences, diff(path.then(step), oldParts[step.Name], newParts[step.Name])...)
	}
	for _, step := range newSteps {
		if _, existed := oldParts[step.Name]; !existed {
			differences = append(differences, diff(path.then(step), nil, newParts[step.Name])...)
		}
	}
	return differences
}

// shared returns the steps that also lead into the other side.
func shared(steps []Step, other map[string]any) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step Step) bool {
		_, there := other[step.Name]
		return !there
	})
}

// Equal reports whether two fields have the same value.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, isMap := b.(map[string]any)
		return isMap && equalMaps(a, b)
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, Equal)
	}
	return a == b
}

func equalMaps(a, b map[string]any) bool {
	for key, value := range a {
		if !Equal(value, b[key]) {
			return false
		}
	}
	for key, value := range b {
		if value != nil && a[key] == nil {
			return false
		}
	}
	return true
}

// Covers reports whether a live field has all that a manifest gives it. The API server
// adds defaults, drops empty values and spells quantities in its own way, and none of that counts.
func Covers(live, given any) bool {
	switch given := given.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for key, value := range given {
			if !Covers(fields[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return len(given) == 0 || slices.EqualFunc(items, given, Covers)
	}
	return given == nil || live == given || live == nil && isEmpty(given) || sameQuantity(live, given)
}

func isEmpty(value any) bool { return value == "" || value == false || value == int64(0) }

func sameQuantity(a, b any) bool {
	// The parser's time grows with a quantity's exponent, and no real quantity has a long one.
	parse := func(value any) (resource.Quantity, bool) {
		text := fmt.Sprint(value)
		if !shortQuantity.MatchString(text) {
			return resource.Quantity{}, false
		}
		quantity, err := resource.ParseQuantity(text)
		return quantity, err == nil
	}
	x, xValid := parse(a)
	y, yValid := parse(b)
	return xValid && yValid && x.Equal(y)
}

var shortQuantity = regexp.MustCompile(`^[\d.]{1,20}([a-zA-Z]{0,2}|[eE][+-]?\d{1,2})$`)
