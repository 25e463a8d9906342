package op

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

// merge and append cannot edit an opaque expression, so they wrap it in one that makes the
// engine do the work. The wrapper must be right for nulls, maps, sets and values of the wrong
// type, on every supported engine. So it avoids two things. The conditional operator converts
// both results to one type. try around the user's expression hides its errors, and makes all
// of it unknown if any part is.
//
// Throughout, old is the text of the user's expression, and access the steps from
// it to a part, such as .app["x y"].

func (r *run) putWrapped(p *tree.Place, wrapped string) error {
	if !p.Expr.IsEvaluated() {
		return tree.Fail("Constant required", "the engine does not evaluate %s, so it cannot be wrapped.", p)
	}
	return p.Put(r.editor, tree.Expression(wrapped))
}

// around calls write with the text of old. If the result would repeat a long old, old is bound
// to the name tap_old instead. Otherwise the text would multiply with each rule that wraps it.
func around(old *tree.Node, write func(old string) string) string {
	own, bound := old.Argument(""), write("tap_old")
	if strings.ContainsAny(own, "({[\"\n ") && strings.Count(bound, "[tap_old]") > 1 {
		return "[for tap_old in [" + own + "] : " + bound + "][0]"
	}
	return write(own)
}

// objectAt writes the object that old has at access, or {} if it has anything else.
func objectAt(old, access string) string {
	return fmt.Sprintf("merge([for v in [%s] : v%s if can(keys(v%[2]s))]...)", old, access)
}

// parentAt writes the object that old has at access, or {} if that is missing or null. It is
// for the objects that a path leads through. Any other value makes the engine fail, just as
// the rule would fail if that value were written out.
func parentAt(old, access string) string { return "merge(" + presentAt(old, access) + "...)" }

// presentAt writes a list that holds what old has at access, or is empty if that is missing or
// null. For a collection, the length is compared with null. Comparing the collection itself
// would make the whole result sensitive if one element is.
func presentAt(old, access string) string {
	return fmt.Sprintf("[for v in [%s] : v%s if try(length(v%[2]s), v%[2]s, null) != null]", old, access)
}

// listAt writes the list or set that old has at access as a list, or [] if there is none. It
// uses reverse, the only function that accepts just lists and sets and converts no element.
// Any other value makes the engine fail.
func listAt(old, access string) string {
	return "reverse(reverse(concat(" + presentAt(old, access) + ", [[]])[0]))"
}

func accessor(key string) string {
	if text.IsIdentifier(key) {
		return "." + key
	}
	return "[" + text.Quote(key) + "]"
}

// objectOf writes an object with each entry on a line of its own.
func objectOf(entries []string, indent string) string {
	lineStart := "\n" + indent + "  "
	return "{" + lineStart + strings.Join(entries, lineStart) + "\n" + indent + "}"
}

// A partWriter writes the new value of the part that old has at access.
type partWriter func(old, access, indent string) string

// wrapAlongRest replaces the expression at p by itself with a new value for the
// part that the rest of the path names.
func (r *run) wrapAlongRest(p *tree.Place, write partWriter) error {
	return r.putWrapped(p, around(p.Expr, func(old string) string { return alongPath(old, "", p.Rest, "", write) }))
}

// alongPath writes the objects on the path down to a part, and that part.
func alongPath(old, access string, path tree.Path, indent string, write partWriter) string {
	if len(path) == 0 {
		return write(old, access, indent)
	}
	name := path[0].Name
	inner := alongPath(old, access+accessor(name), path[1:], indent+"  ", write)
	return "merge(" + parentAt(old, access) + ", " + objectOf([]string{text.ObjectKey(name) + " = " + inner}, indent) + ")"
}

// wrapMerge replaces the expression at p by itself with patch merged in at the
// end of the path.
func (r *run) wrapMerge(p *tree.Place, patch *tree.Node) error {
	if hasComputedKeyWithin(patch) {
		return errOpaquePatch
	}
	if len(p.Rest) == 0 {
		return r.wrapAlongRest(p, func(old, access, indent string) string {
			return merged(objectAt(old, access), old, access, patch.Items(), indent)
		})
	}

	// The last segment is a key to patch in its parent, since a null removes that key.
	last := len(p.Rest) - 1
	entry := []*tree.Item{{Name: p.Rest[last].Name, Value: patch}}
	parent := *p
	parent.Rest = p.Rest[:last]
	return r.wrapAlongRest(&parent, func(old, access, indent string) string {
		return merged(parentAt(old, access), old, access, entry, indent)
	})
}

// hasComputedKeyWithin looks through an object and the objects in it.
func hasComputedKeyWithin(n *tree.Node) bool {
	inValue := func(it *tree.Item) bool { return hasComputedKeyWithin(it.Value) }
	return n.HasComputedKey() || n.IsObject() && slices.ContainsFunc(n.Items(), inValue)
}

// merged writes one level of a deep merge, since the engine's own is shallow.
// object is the text of what old has at access.
func merged(object, old, access string, patch []*tree.Item, indent string) string {
	var removed, entries []string
	for _, it := range patch {
		key := text.ObjectKey(it.Name) + " = "
		switch {
		case it.Value.IsNull():
			removed = append(removed, text.Quote(it.Name))
		case it.Value.IsObject():
			inner := access + accessor(it.Name)
			entries = append(entries, key+merged(objectAt(old, inner), old, inner, it.Value.Items(), indent+"  "))
		default:
			entries = append(entries, key+it.Value.Argument(indent+"  "))
		}
	}
	if len(removed) > 0 {
		object = fmt.Sprintf("{ for k, v in %s : k => v if !contains([%s], k) }", object, strings.Join(removed, ", "))
	}
	if len(entries) == 0 {
		return object
	}
	return "merge(" + object + ", " + objectOf(entries, indent) + ")"
}

// wrapAppend replaces the expression at p by itself with v appended to the list
// that the rest of the path names.
func (r *run) wrapAppend(p *tree.Place, v *tree.Node) error {
	if len(p.Rest) > 0 {
		return r.wrapAlongRest(p, func(old, access, indent string) string {
			return appended(listAt(old, access), v, r.Key, indent)
		})
	}
	list := p.Expr.Argument("")
	if !p.Expr.IsSurelyList() {
		list = listAt(list, "")
	}
	wrapped := appended(list, v, r.Key, "")
	if p.Key == "for_each" && p.Up.Up == nil {
		wrapped = "toset(" + wrapped + ")" // a top-level block's for_each takes no list
	}
	return r.putWrapped(p, wrapped)
}

// appended writes list with v at its end, or in place of the elements that have
// v's key.
func appended(list string, v *tree.Node, key, indent string) string {
	if key == "" {
		return "concat(" + list + ", [" + v.Argument(indent) + "])"
	}
	same := fmt.Sprintf("try(v%s == tap_list.new%[1]s, false)", accessor(key))
	return strings.Join([]string{
		"[for tap_list in [{",
		"  old = " + list,
		"  new = " + v.Argument(indent+"  "),
		"}] : concat(",
		"  [for v in tap_list.old : [v, tap_list.new][" + same + " ? 1 : 0]],",
		"  [for new in [tap_list.new] : new if length([for v in tap_list.old : v if " + same + "]) == 0],",
		")][0]",
	}, "\n"+indent)
}
