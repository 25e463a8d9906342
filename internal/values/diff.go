package values

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/secret"
)

// A Difference is one leaf that changes, or may.
type Difference struct {
	Path          []string // empty for the whole of the values
	Before, After *Tree    // nil if there is none on that side
}

// Diff compares the live values, which are known, with the new ones, in order of path.
// Either may be nil. An empty map counts as a leaf unless the other side has a map there.
func Diff(before, after *Tree) []Difference { return diff(nil, before, after) }

func diff(path []string, before, after *Tree) []Difference {
	whole := []Difference{{path, before, after}}
	both := before != nil && after != nil
	switch {
	case before == nil && after == nil:
		return nil
	case after != nil && after.Unknown && !after.isMap():
		return whole
	case both && before.isMap() != after.isMap():
		if len(before.Fields)+len(after.Fields) == 0 && !after.Unknown {
			return whole
		}
		return append(diff(path, before, nil), diff(path, nil, after)...)
	case before.isMap() || after.isMap():
		return diffMaps(path, before, after)
	case both && before.JSON() == after.JSON():
		return nil
	}
	return whole
}

// diffMaps compares two maps, of which one may be nil.
func diffMaps(path []string, before, after *Tree) []Difference {
	var differences []Difference
	keys := slices.Compact(slices.Sorted(slices.Values(append(before.keys(), after.keys()...))))
	lone := len(keys) == 0 && len(path) > 0 && (before == nil || after == nil)
	if after != nil && after.Unknown {
		differences = append(differences, Difference{path, nil, UnknownLeaf()})
	} else if lone {
		differences = append(differences, Difference{path, before, after})
	}
	for _, key := range keys {
		name := key
		if field := after.field(key); field != nil && field.secretKey {
			name = secret.Hidden
		}
		differences = append(differences, diff(append(slices.Clip(path), name), before.field(key), after.field(key))...)
	}
	return differences
}

func (t *Tree) keys() []string {
	if t == nil {
		return nil
	}
	return slices.Collect(maps.Keys(t.Fields))
}

// JSON returns the value as Helm stores it. Two values are the same if this is.
func (t *Tree) JSON() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(t.plain()) // parsing lets in only what JSON can hold
	return strings.TrimSuffix(text.String(), "\n")
}

// Upgraded returns the values that a release has once it is upgraded with the
// given ones. Helm keeps the live values if it is given none at all.
func Upgraded(live, given *Tree) *Tree {
	if live != nil && len(given.Fields) == 0 && !given.Unknown {
		return live
	}
	return given
}
