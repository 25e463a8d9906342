package values

import (
	"errors"
	"fmt"
	"strings"
)

// A Tree is a value in Helm's sense: a map of trees, or a leaf. A list is one leaf.
type Tree struct {
	Fields map[string]*Tree // nil for a leaf
	Leaf   any

	// Unknown marks a leaf that can be anything, even a map, or a map that can have more keys.
	Unknown bool
	// Secret marks a leaf that a sensitive value went into, or a map that is sensitive as a whole, with its keys.
	Secret bool

	secretKey bool // a sensitive value went into this tree's key
	variable  bool // in a raw manifest, a leaf that a variable or a value went into
}

// Map returns an empty map.
func Map() *Tree { return &Tree{Fields: map[string]*Tree{}} }

// UnknownMap returns a map of which nothing is known.
func UnknownMap() *Tree { return &Tree{Fields: map[string]*Tree{}, Unknown: true} }

// UnknownLeaf returns a value of which nothing is known.
func UnknownLeaf() *Tree { return &Tree{Unknown: true} }

// Of returns the tree of a decoded JSON value.
func Of(value any) *Tree {
	fields, isMap := value.(map[string]any)
	if !isMap {
		return &Tree{Leaf: value}
	}
	t := Map()
	for key, field := range fields {
		t.Fields[key] = Of(field)
	}
	return t
}

func (t *Tree) isMap() bool { return t != nil && t.Fields != nil }

// plain is the inverse of [Of]. An unknown leaf becomes nil.
func (t *Tree) plain() any {
	if !t.isMap() {
		return t.Leaf
	}
	fields := make(map[string]any, len(t.Fields))
	for key, field := range t.Fields {
		fields[key] = field.plain()
	}
	return fields
}

// Known returns a map without what is unknown in it. It is nil for anything but a map.
func (t *Tree) Known() map[string]any {
	if !t.isMap() {
		return nil
	}
	fields := map[string]any{}
	for key, field := range t.Fields {
		if field.isMap() {
			fields[key] = field.Known()
		} else if !field.Unknown {
			fields[key] = field.Leaf
		}
	}
	return fields
}

func (t *Tree) clone() *Tree {
	c := *t
	if t.isMap() {
		c.Fields = make(map[string]*Tree, len(t.Fields))
		for key, field := range t.Fields {
			c.Fields[key] = field.clone()
		}
	}
	return &c
}

// Each visits the tree and everything in it.
func (t *Tree) Each(visit func(*Tree)) {
	visit(t)
	for _, field := range t.Fields {
		field.Each(visit)
	}
}

func (t *Tree) contains(wanted func(*Tree) bool) bool {
	found := false
	t.Each(func(node *Tree) { found = found || wanted(node) })
	return found
}

func isUnknown(t *Tree) bool { return t.Unknown }

// field returns what a map has under a key, or nil if it has nothing there.
func (t *Tree) field(key string) *Tree {
	if t == nil {
		return nil
	}
	if field := t.Fields[key]; field != nil || !t.Unknown {
		return field
	}
	return UnknownLeaf()
}

// at returns what a path leads to, or nil.
func (t *Tree) at(path []string) *Tree {
	for _, key := range path {
		t = t.field(key)
	}
	return t
}

// merge lays the map upper over the map t. Like Zarf's merge it copies nothing,
// so that a later change to t shows in whatever else holds those parts of upper.
func (t *Tree) merge(upper *Tree) {
	for key := range t.Fields {
		if upper.Unknown && upper.Fields[key] == nil {
			t.put(key, UnknownLeaf())
		}
	}
	for key, field := range upper.Fields {
		t.put(key, field)
	}
	t.Unknown = t.Unknown || upper.Unknown
}

// put merges a map into a map, and replaces in every other case.
func (t *Tree) put(key string, value *Tree) {
	old := t.field(key)
	switch {
	case old.isMap() && value.isMap():
		old.merge(value)
	case old.isMap() && value.Unknown:
		old.merge(UnknownMap()) // value may turn out to be a map, and old may be shared
		t.Fields[key] = value
	case old != nil && old.Unknown && value.isMap():
		t.Fields[key] = UnknownMap()
		t.Fields[key].merge(value)
	default:
		t.Fields[key] = value
	}
}

// segments splits one of Zarf's paths, such as ".a.b". The path "." has none.
func segments(path string) []string {
	path = strings.TrimPrefix(path, ".")
	if path == "" {
		return nil
	}
	return strings.Split(path, ".")
}

// set puts a value at a path of the map t, and makes the maps on the way.
func (t *Tree) set(path []string, value *Tree) error {
	if t.wouldLoop(path, value) {
		value = value.clone()
	}
	switch {
	case len(path) > 0:
	case value.isMap():
		t.merge(value)
		return nil
	case value.Unknown:
		t.merge(UnknownMap())
		return nil
	default:
		return errors.New("only a map can go to the top")
	}
	for i, key := range path[:len(path)-1] {
		switch next := t.field(key); {
		case next == nil:
			t.Fields[key] = Map()
		case next.isMap():
		case next.Unknown:
			t.Fields[key] = UnknownMap()
		default:
			return fmt.Errorf("%s is no map", strings.Join(path[:i+1], "."))
		}
		t = t.Fields[key]
	}
	t.put(path[len(path)-1], value)
	return nil
}

// wouldLoop reports whether value shares a map with the place that it is to go to.
func (t *Tree) wouldLoop(path []string, value *Tree) bool {
	parts := map[*Tree]bool{}
	value.Each(func(node *Tree) { parts[node] = node.isMap() })
	for _, key := range path {
		if t == nil || parts[t] {
			break
		}
		t = t.Fields[key]
		if t != nil && !t.isMap() {
			return false
		}
	}
	return t != nil && t.contains(func(node *Tree) bool { return parts[node] })
}

// remove deletes what a path leads to, if anything.
func (t *Tree) remove(path []string) {
	if len(path) == 0 {
		return
	}
	if parent := t.at(path[:len(path)-1]); parent.isMap() {
		delete(parent.Fields, path[len(path)-1])
	}
}

// Override sets a dotted path of the map t as the provider does for a component's
// override: the value replaces what is there, and a map replaces any leaf on the way.
func (t *Tree) Override(path string, value *Tree) {
	keys := strings.Split(path, ".")
	for _, key := range keys[:len(keys)-1] {
		if next := t.Fields[key]; !next.isMap() {
			t.Fields[key] = Map()
			t.Fields[key].Unknown = next != nil && next.Unknown
		}
		t = t.Fields[key]
	}
	t.Fields[keys[len(keys)-1]] = value
}

// Join returns one map with all of two that have no path in common. A null stands for an empty map.
func Join(a, b *Tree) *Tree {
	joined := Map()
	for _, t := range []*Tree{a, b} {
		joined.Unknown = joined.Unknown || t.Unknown
		joined.Secret = joined.Secret || t.Secret && t.isMap()
		for key, field := range t.Fields {
			other := joined.Fields[key]
			if other != nil {
				field = Join(other, field)
			}
			joined.Fields[key] = field
		}
	}
	if joined.Unknown {
		joined.Each(func(node *Tree) { node.Unknown = node.Unknown || node.isMap() }) // the unknown one may add to any map
	}
	return joined
}
